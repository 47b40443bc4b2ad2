// When a Cholesky solution can be believed.
//
// Forming and factoring a Gram matrix G perturbs each entry by a few roundings of its diagonal,
// with random signs. That moves a solution x by about A E x, where A is the inverse of G + penalty:
// a relative error of eps * diagonal * |A|_F. Solving for a few random "probe" columns beside the
// real ones measures |A|_F at almost no cost.
#pragma once

#include <functional>
#include <limits>

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::ridge {

inline constexpr Index kProbes = 4;

/// A relative error that leaves the promised 1e-6 a wide margin.
inline constexpr double kAccurate = 3e-8;

/// Beyond this error, refinement could converge to the solution of a different problem.
inline constexpr double kRefinable = 1e-2;

/// The error in a Gram matrix's entries, as a share of its diagonal.
inline constexpr double kGramRounding = 4 * std::numeric_limits<double>::epsilon();

/// Standard normal columns; more rows start with the same ones.
Matrix draw_probes(Index rows);

/// The relative error to expect, given the solutions for the probes. Infinite if they are NaN.
double expected_error(double rms_diagonal, ConstView solved_probes);

/// The largest of |change| / |weights| over blocks of `outputs` columns; infinite for NaN.
double relative_size(ConstView change, ConstView weights, Index outputs);

/// Duplicate rows with different targets give huge dual coefficients c that must cancel in F'c.
/// What rounding leaves of them lies where no residual can see it, so it is judged by its size.
inline bool loses_to_cancellation(double rms_diagonal, ConstView coefficients, ConstView weights,
                                  Index outputs) {
  return std::numeric_limits<double>::epsilon() * std::sqrt(rms_diagonal) *
             relative_size(coefficients, weights, outputs) >
         kAccurate;
}

/// Improves `weights` until they are accurate, and says whether they are. `correction` returns the
/// next change, computed from a residual against the features themselves.
bool refine(double error, View weights, Index outputs, const std::function<Matrix()>& correction);

}  // namespace ddsweep::ridge
