#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/job/parameter.hpp"

namespace ddsweep {

/// The values of every parameter of one kind of model.
struct Job {
  /// Empty for a key that is unset. They are sorted and distinct, unless the key is zipped.
  [[nodiscard]] std::span<const Value> list(Name key) const;
  /// The value of a key that has only one.
  Value operator[](Name key) const { return list(key).empty() ? Value() : list(key).front(); }
  [[nodiscard]] bool is_on(Name flag) const { return (*this)[flag].is("true"); }
  /// Whether any of the job's values make a cell use the parameter.
  [[nodiscard]] bool uses(const Parameter& parameter) const;

  std::shared_ptr<const Schema> schema;
  std::map<Name, std::vector<Value>> values;
  std::vector<Name> zipped;
  /// Keys that are left to a default which differs between cells. Their lists hold all of those.
  std::vector<Name> defaulted{};
};

/// One `key = value` from a job file or a command line.
struct Assignment {
  std::string key;
  std::string value;
  std::string place;             ///< for messages: "job.ini:7"
  std::filesystem::path folder;  ///< what a path in the value is relative to
};

/// A job as text: "sweep.seed" to "0..4".
using Settings = std::map<std::string, std::string>;

/// Checks every key and value against the schema of the kind that is named, or else the first. Of
/// two assignments to one key, the later counts.
Job make_job(std::span<const Schema> schemas, const std::vector<Assignment>& assignments);
Job make_job(std::span<const Schema> schemas, const Settings& settings);

/// A sentence for each key that is away from its default, but that the other keys leave unused.
std::vector<std::string> idle_keys(const Job& job);

/// Refuses such a key if it must be used. A file may hold one that only an override leaves unused.
void refuse_idle_keys(const Job& job, std::span<const Assignment> given,
                      std::span<const Assignment> overrides);

/// Every key of the job with its value, defaults included. make_job reads it back.
Settings settings_of(const Job& job);

/// Settings as the lines of a job file, and back.
std::string settings_text(const Settings& settings);
Settings parse_settings(std::string_view text);

/// "width=53,seed=0,…", as `--cell` takes it: the axes of [sweep], and the others that have a list.
std::string cell_text(const Cell& cell, const Job& job);

}  // namespace ddsweep
