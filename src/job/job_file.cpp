#include "ddsweep/job/job_file.hpp"

#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/files.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/open_values.hpp"

namespace ddsweep {
namespace {

constexpr std::uintmax_t kLargestJobFile = 64'000'000;

// A comment starts at # or ; after a space, unless that is in a quoted word. Other readers of such
// files would cut "run#2" short, so it could be meant either way.
std::string_view without_comment(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char before = at == 0 ? ' ' : line[at - 1];
    const bool follows_space = before == ' ' || before == '\t';
    if (follows_space || before == '=' || before == ',') {
      at = std::max(end_of_quoted(line, at), at + 1) - 1;
    }
    if (follows_space && (line[at] == '#' || line[at] == ';')) return trim(line.substr(0, at));
    if (line[at] == '#') {
      refuse("a value cannot hold '#' outside quotes; put a space before it to start a comment");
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
        section = fmt::format("{}.", trim(line.substr(1, line.size() - 2)));
        return;
      }
      const std::size_t sign = line.find('=');
      if (sign == std::string_view::npos || sign == 0) {
        refuse("'{}' is neither [section] nor key = value", line.substr(0, 80));
      }
      const std::string typed = section + std::string(trim(line.substr(0, sign)));
      const std::string value(trim(line.substr(sign + 1)));
      // A program's own names keep their letter case, and its lists their quotes.
      const bool is_open = lower(typed).starts_with(kOpenSection);
      const std::string key =
          is_open ? std::string(kOpenSection) + typed.substr(kOpenSection.size()) : lower(typed);
      if (const auto [earlier, is_new] = places.emplace(key, place); !is_new) {
        refuse("{} is already set at {}", key, earlier->second);
      }
      assignments.push_back({key, is_open ? value : unquoted(value), place, path.parent_path()});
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
