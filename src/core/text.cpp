#include "ddsweep/core/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string replace_all(std::string_view text, std::string_view old, std::string_view replacement) {
  return boost::replace_all_copy(std::string(text), old, replacement);
}

std::string with_plain_newlines(std::string text) {
  const std::size_t first = text.find('\r');
  if (first == std::string::npos) return text;
  std::size_t end = first;
  for (std::size_t at = first; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[end++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(end);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string csv_field(std::string_view text) {
  std::string field(text);
  if (field.find_first_of("=+-@\t\r") == 0) field.insert(0, "'");
  if (field.find_first_of(",;\"\n\r\t") == std::string::npos) return field;
  return '"' + replace_all(field, "\"", "\"\"") + '"';
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string number_text(double value) { return fmt::format("{}", value); }

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> names) {
  const auto edits = [&](const std::string& name) { return edit_distance(word, name); };
  const auto best = std::ranges::min_element(names, {}, edits);
  // Two letters that have changed places are two edits.
  const std::size_t most = word.size() < 4 ? 1 : std::max<std::size_t>(2, word.size() / 4);
  return best == names.end() || edits(*best) > most ? std::nullopt : std::optional(*best);
}

std::string grouped(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun,
                     count == 1            ? ""
                     : noun.ends_with('s') ? "es"
                                           : "s");
}

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const long long whole = std::llround(std::min(seconds, 1e15));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string bytes_text(double bytes) {
  if (bytes < 1e9) return fmt::format("{:.0f} MB", std::ceil(bytes / 1e6));
  return bytes < 1e12 ? fmt::format("{:.1f} GB", bytes / 1e9)
                      : fmt::format("{:.1f} TB", bytes / 1e12);
}

double parse_duration(std::string_view text) {
  constexpr std::string_view kUnits = "smhd";
  constexpr std::array<double, 4> kSeconds{1, 60, 3600, 86400};
  double seconds = 0;
  std::string_view rest = text;
  do {
    const std::size_t unit = rest.find_first_of(kUnits);
    const auto amount = to_number(trim(rest.substr(0, unit)));
    if (unit == std::string_view::npos || !amount || !std::isfinite(*amount) || *amount < 0) {
      refuse("'{}' is not a duration; write it like 90s, 20m, 2h, 1h30m or 1d", text);
    }
    seconds += *amount * kSeconds[kUnits.find(rest[unit])];
    rest.remove_prefix(unit + 1);
  } while (!rest.empty());
  return seconds;
}

}  // namespace ddsweep
