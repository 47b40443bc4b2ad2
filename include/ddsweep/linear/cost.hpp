// What each step of a solver takes, in operations at the speed of a large float64 product.
#pragma once

#include "ddsweep/core/index.hpp"

namespace ddsweep::linear::cost {

inline constexpr double kPerCall = 2e5;     // allocations and the set-up of BLAS
inline constexpr double kPerElement = 40;   // a pass over memory
inline constexpr double kPerNormal = 1000;  // drawing one Gaussian number
// These factors say how far below that speed a product runs.
inline constexpr double kSkinny = 1.4;  // with a few columns
inline constexpr double kPanels = 0.9;  // of panels

inline constexpr double kBlasBytes = 12e6;  // the part of its buffer that large products touch
/// The most that one band's coefficients may hold.
inline constexpr double kBandBytes = 64e6;

/// The right-hand sides with their probes, in whole vectors.
double padded(Index rhs_count);

/// What threads can share of a cost that is mostly products of matrices of this size. The rest
/// grows only with their area.
inline double parallel_part(double cost, Index size) {
  constexpr double kEvenSize = 40;  // at which the two parts are equal
  return cost * real(size) / (real(size) + kEvenSize);
}

double cholesky(Index size);
double band(Index samples, Index added);
double band_solve(Index samples, Index added, Index rhs_count);
double refinement(Index samples, Index width, Index rhs_count);

}  // namespace ddsweep::linear::cost
