// What each step of a ridge task takes, in operations at the speed of a large float64 product.
// The factors say how far below that speed a step runs.
#pragma once

#include "ddsweep/model/model.hpp"
#include "ridge/problem.hpp"

namespace ddsweep::ridge::cost {

/// The most that one band's coefficients may hold.
inline constexpr double kBandBytes = 64e6;

double cholesky(Index size);
double band(Index samples, Index added);
double band_solve(Index samples, Index added, Index sides);
double refinement(Index samples, Index width, Index sides);

/// The sizes that a task's cost depends on, beside its requests.
struct TaskSize {
  Index samples;
  Index test_samples;
  Index inputs;
  double density;  ///< the share of the inputs that products have to touch
  bool projects;   ///< whether each feature takes a product with the inputs
  Index outputs;
  Index sides;
  Index cells;
};

Estimate task(const TaskSize& size, std::span<const Request> all);

}  // namespace ddsweep::ridge::cost
