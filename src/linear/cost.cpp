#include "ddsweep/linear/cost.hpp"

#include "ddsweep/linear/trust.hpp"

namespace ddsweep::linear::cost {

double padded(Index rhs_count) {
  constexpr Index kLanes = 8;
  return real(round_up(rhs_count + kProbes, kLanes));
}

double cholesky(Index size) {
  const double n = real(size);
  return kPanels * n * n * n / 3 + 2 * kPerElement * n * n + kPerCall;
}

double band(Index samples, Index added) {
  const double n = real(samples);
  const double m = real(added);
  return cholesky(samples) + (added == 0 ? 0 : n * n * m + n * m * m + cholesky(added));
}

double band_solve(Index samples, Index added, Index rhs_count) {
  const double n = real(samples);
  const double m = real(added);
  constexpr double kPassesPerSolve = 10;
  return padded(rhs_count) *
             (2 * n * n + 2 * m * m + kSkinny * 4 * n * m + kPassesPerSolve * kPerElement * n) +
         kPerCall;
}

double refinement(Index samples, Index width, Index rhs_count) {
  return 2 * (band_solve(samples, 0, rhs_count) +
              kSkinny * 4 * real(samples) * real(width) * real(rhs_count));
}

}  // namespace ddsweep::linear::cost
