// Chooses how to spend factorisations past the threshold. One can serve a band of widths, through
// Woodbury's identity, and a group of penalties, through Lanczos steps; either gets dearer the
// further it reaches. A poor plan costs time, never accuracy.
#pragma once

#include "ddsweep/linear/requests.hpp"

namespace ddsweep::linear::ridge {

/// A running guess at the spectrum of the kernel F F', which decides how fast Lanczos converges.
struct Spectrum {
  Index samples;
  double feature_square = 0.05;  ///< the mean square of one feature
  /// The least eigenvalue over feature_square * (sqrt(width) - sqrt(samples))^2, the edge of the
  /// Marchenko-Pastur law.
  double edge_ratio = 0.01;
  double strictness = 1;  ///< the problem's

  [[nodiscard]] double least_eigenvalue(Index width) const;
  void observe_least_eigenvalue(Index width, double value);
};

/// Penalties from `least` to `most`, served by the factorisation at `shift`.
struct PenaltyGroup {
  double least;
  double most;
  double shift;

  /// Those of a request's penalties that belong to it.
  [[nodiscard]] std::span<const double> members(const Request& request) const;
};

struct BandPlan {
  std::size_t widths;  ///< how many of the requests the band takes
  std::vector<PenaltyGroup> groups;
  double cost;
  double cost_per_solution;
};

/// The band that starts at the first request and costs least for each solution that it gives.
BandPlan plan_band(Requests requests, const Spectrum& spectrum, Index rhs_count);

/// Both ends of a group converge alike when the shift is at their geometric mean. `floor` is the
/// kernel's least eigenvalue.
void centre_shift(PenaltyGroup& group, double floor);

/// The solves that such a group should need.
double expected_solves(const PenaltyGroup& group, double floor, double strictness);
inline double expected_solves(const PenaltyGroup& group, const Spectrum& spectrum, Index width) {
  return expected_solves(group, spectrum.least_eigenvalue(width), spectrum.strictness);
}

}  // namespace ddsweep::linear::ridge
