#include "ddsweep/job/job_file.hpp"

#include <algorithm>
#include <sstream>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/files.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::uintmax_t kLargestJobFile = 64'000'000;

// A comment starts at # or ; after a space. Boost would cut "run#2" short without a word.
std::string_view without_comment(std::string_view line) {
  for (std::size_t at = line.find_first_of("#;"); at != std::string_view::npos;
       at = line.find_first_of("#;", at + 1)) {
    if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') return trim(line.substr(0, at));
    if (line[at] == '#') {
      refuse("a value cannot hold '#'; put a space before it to start a comment");
    }
  }
  return line;
}

std::string unquoted(const std::string& value) {
  const bool quoted = value.size() >= 2 && value.front() == value.back() &&
                      (value.front() == '"' || value.front() == '\'') &&
                      std::ranges::count(value, value.front()) == 2;
  return quoted ? value.substr(1, value.size() - 2) : value;
}

// Boost gets one line at a time, with its section, because its messages have no line numbers.
boost::program_options::option parse_line(std::string_view section, std::string_view line) {
  namespace po = boost::program_options;
  try {
    std::istringstream stream(fmt::format("{}\n{}\n", section, line));
    const auto options = po::parse_config_file(stream, po::options_description(), true).options;
    if (options.size() == 1) return options.front();
  } catch (const po::error&) {  // NOLINT(bugprone-empty-catch): refused below, with the line
  }
  refuse("'{}' is neither [section] nor key = value", line.substr(0, 80));
}

}  // namespace

std::vector<Assignment> parse_job_text(std::string_view text, const Path& path) {
  // No-break spaces come with text that is pasted from a page.
  const std::string lines = replace_all(with_plain_newlines(std::string(text)), "\u00a0", " ");

  std::vector<Assignment> assignments;
  std::map<std::string, std::string> places;
  std::string section;
  Index number = 0;
  for (const std::string_view whole_line : split(lines, '\n')) {
    const std::string place = fmt::format("{}:{}", path.string(), ++number);
    located(place, [&] {
      const std::string_view line = without_comment(whole_line);
      if (line.empty()) return;
      if (line.size() > 2 && line.starts_with('[') && line.ends_with(']')) {
        section = fmt::format("[{}.]", trim(line.substr(1, line.size() - 2)));
        return;
      }
      const auto option = parse_line(section, line);
      const std::string key = lower(option.string_key);
      if (const auto [earlier, is_new] = places.emplace(key, place); !is_new) {
        refuse("{} is already set at {}", key, earlier->second);
      }
      assignments.push_back({key, unquoted(option.value.at(0)), place, path.parent_path()});
    });
  }
  return assignments;
}

std::vector<Assignment> read_job_file(const Path& path) {
  if (std::error_code error; file_size(path, error) > kLargestJobFile && !error) {
    refuse("{} is not a job file: it is larger than {}", path.string(),
           bytes_text(kLargestJobFile));
  }
  return parse_job_text(read_text(path), path);
}

}  // namespace ddsweep
