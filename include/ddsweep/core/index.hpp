#pragma once

#include <cstddef>

namespace ddsweep {

/// Every size and position is signed, as in Eigen, so that differences need no casts.
using Index = std::ptrdiff_t;

constexpr Index ceil_div(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index round_up(Index count, Index unit) { return ceil_div(count, unit) * unit; }

/// For cost and memory formulas, whose products overflow integers.
constexpr double real(Index count) { return static_cast<double>(count); }

}  // namespace ddsweep
