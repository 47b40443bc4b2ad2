// What each step of a ridge task takes, in operations at the speed of a large float64 product.
// The factors say how far below that speed a step runs.
#pragma once

#include "ddsweep/model/model.hpp"
#include "ridge/routes.hpp"

namespace ddsweep::ridge::cost {

/// The most that one band's coefficients may hold.
inline constexpr double kBandBytes = 64e6;

double cholesky(Index size);
double band(Index samples, Index added);
double band_solve(Index samples, Index added, Index sides);
double refinement(Index samples, Index width, Index sides);

Estimate task(const TaskSize& size, std::span<const Routes> all, Index held_rows, Index cells);

}  // namespace ddsweep::ridge::cost
