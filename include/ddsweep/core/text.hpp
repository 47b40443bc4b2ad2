#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view old, std::string_view replacement);
/// With "\n" for each "\r\n" and each lone "\r".
std::string with_plain_newlines(std::string text);
/// The trimmed pieces between separators; views into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");
/// `text` as one CSV field that no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

/// The number that the whole of `text` spells, in any locale. May be infinite or NaN.
std::optional<double> to_number(std::string_view text);
/// The shortest text that reads back as `value`.
std::string number_text(double value);

/// The name that is fewest edits from `word`, if it is near enough to be what was meant.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> names);

/// "12,000".
std::string grouped(Index count);
/// "3 cells", "1 cell", "12,000 widths".
std::string counted(Index count, std::string_view noun);
/// "0.4 s", "3 min 20 s", "2 h 05 min".
std::string duration_text(double seconds);
/// "850 MB", "1.2 GB".
std::string bytes_text(double bytes);

/// Reads "90s", "20m", "2h", "1h30m" or "1d" as seconds.
double parse_duration(std::string_view text);

}  // namespace ddsweep
