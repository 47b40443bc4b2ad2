#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/job/parameter.hpp"

namespace ddsweep {

/// A grid of this many cells or more is refused.
inline constexpr Index kCellLimit = 10'000'000;

/// Reads a comma list of values, `a..b`, `a..b by step` and `a..b log count`, in the order written.
std::vector<Value> parse_list(const Parameter& parameter, std::string_view text);

/// "1,000" and "0,01" would otherwise be read as lists, and so would "0,1, 0,5".
void refuse_commas_in_numbers(std::string_view text);

/// The inverse of parse_list, with evenly spaced whole numbers written as ranges.
std::string list_text(const Parameter& parameter, std::span<const Value> values);

/// Ascending, with no repeats.
template <typename T>
std::vector<T> sorted_set(std::vector<T> values) {
  if (!std::is_sorted(values.begin(), values.end())) std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace ddsweep
