// When a Cholesky solution can be believed.
//
// Forming and factoring a Gram matrix G perturbs each entry by a few roundings of its diagonal,
// with random signs. That moves a solution x by about A E x, where A is the inverse of G + penalty:
// a relative error of eps * diagonal * |A|_F. Solving for a few random "probe" columns beside the
// real ones measures |A|_F at almost no cost.
#pragma once

#include <limits>
#include <utility>

#include "ddsweep/linear/problem.hpp"

namespace ddsweep::linear {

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

/// Follows the relative sizes of the corrections of iterative refinement.
class Refinement {
 public:
  explicit Refinement(double strictness) : aim_(strictness * kAccurate) {}

  /// False once they are small enough, unless `more_is_needed`, or once they stop shrinking. They
  /// are then the rounding of the residual, which no step removes.
  bool goes_on(double size, bool more_is_needed = false) {
    return (size > aim_ || more_is_needed) && size < std::exchange(previous_, size) / 4;
  }

 private:
  double aim_;
  double previous_ = 1;
};

/// How far F may be from the matrix that a solver sees. That is its rounding but, where one test
/// example outweighs the rest, the singular values that count as zero: only an outlier reaches into
/// their directions, and only the SVD drops them.
inline double feature_doubt(const Problem& problem, Index width, double trace, double rounding) {
  const double cut = std::sqrt(trace) * real(std::max(problem.samples(), width)) *
                     std::numeric_limits<double>::epsilon();
  return problem.strictness < 1 ? cut : rounding;
}

/// Duplicate rows with different targets give huge dual coefficients c that must cancel in F'c.
/// What is left of them lies where no residual can see it, so it is judged by its size.
inline bool loses_to_cancellation(const Problem& problem, double rms_diagonal,
                                  ConstView coefficients, ConstView weights) {
  const double doubt =
      feature_doubt(problem, weights.rows(), rms_diagonal * real(problem.samples()),
                    std::numeric_limits<double>::epsilon() * std::sqrt(rms_diagonal));
  return doubt * relative_size(coefficients, weights, problem.outputs) > kAccurate;
}

/// Whether outputs that are each off by `error` leave a loss accurate, given the residual that it
/// is the square of. Both are root mean squares over the examples. Small relative errors in the
/// weights are not enough where the residual is a tiny part of large targets.
inline bool keeps_loss(double error, double residual) {
  return error * (2 * residual + error) <= 3e-7 * residual * residual + 3e-10;
}

}  // namespace ddsweep::linear
