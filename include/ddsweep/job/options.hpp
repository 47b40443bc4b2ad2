#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/job/job.hpp"

namespace ddsweep {

/// One `key = value` from a job file or a command line.
struct Assignment {
  std::string key;
  std::string value;
  std::string place;             ///< for messages: "job.ini:7"
  std::filesystem::path folder;  ///< what a path in the value is relative to
};

/// Checks every key and value. Of two assignments to one key, the later counts.
Job make_job(const std::vector<Assignment>& assignments);
Job make_job(const Settings& settings);

/// A sentence for each key that is away from its default, but that the other keys leave unused.
std::vector<std::string> idle_keys(const Job& job);

/// Every key of the job's model with its value, defaults included. make_job reads it back.
Settings settings_of(const Job& job);

/// Settings as the lines of a job file, and back.
std::string settings_text(const Settings& settings);
Settings parse_settings(std::string_view text);

struct Difference {
  std::string key;
  std::string first;
  std::string second;
};

/// The keys of one section, such as "network", whose values differ between two jobs.
std::vector<Difference> differences(const Job& first, const Job& second, std::string_view section);

struct OptionHelp {
  std::string key;
  std::string fallback;  ///< the default, as text; empty if there is none
  std::string meaning;
};

std::vector<OptionHelp> option_help();

/// Whether `data.source` names a data set rather than a path.
bool is_named_source(std::string_view source);

}  // namespace ddsweep
