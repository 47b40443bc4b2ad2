#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/job/cell.hpp"

namespace ddsweep {

/// A grid of this many cells or more is refused.
inline constexpr Index kCellLimit = 10'000'000;

/// Reads a comma list of values, `a..b`, `a..b by step` and `a..b log count`. The result is
/// sorted and has no repeats.
std::vector<double> parse_axis(Axis axis, std::string_view text);

/// The inverse of parse_axis, with evenly spaced whole numbers written as ranges.
std::string axis_text(std::span<const double> values);

}  // namespace ddsweep
