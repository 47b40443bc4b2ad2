// Each width costs one back substitution in the factor of normal_equations.hpp.
#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/solvers.hpp"

namespace ddsweep::linear::ridge {
namespace {

// Corrects the weights by their residual against the features themselves, and says whether they
// are then accurate.
bool refine(const Problem& problem, const PrimalFactor& factor, double penalty, Matrix& weights) {
  const Index width = weights.rows();
  const double sensitivity = factor.sensitivity(problem, width);
  for (Refinement refinement(problem.strictness);;) {
    Matrix squares = Matrix::Zero(1, weights.cols());
    Matrix change = penalty * (problem.anchor_rhs(width) - weights);
    problem.source.for_each_tile(0, problem.samples(), width, [&](Index row, ConstView features) {
      Matrix residual = -times(features, weights);
      residual.leftCols(problem.targets.cols()) += problem.targets.middleRows(row, features.rows());
      change += transpose_times(features, residual);
      squares += residual.colwise().squaredNorm();
    });
    factor.cholesky().solve(change);
    weights += change;
    const double error = relative_size(change, weights, problem.outputs);
    if (refinement.goes_on(error, !factor.keeps_losses(error, weights))) continue;
    // The rounding of F' * residual can be the same at every step, and then no correction shows it.
    const Matrix unseen = sensitivity * (squares / real(problem.samples())).cwiseSqrt();
    return std::max(error, relative_size(unseen, weights, problem.outputs)) <= kAccurate;
  }
}

// False if it cannot be solved accurately.
bool solve_width(const Problem& problem, const PrimalFactor& factor, Index width, double penalty,
                 Sink& sink) {
  if (width > factor.width()) return false;
  auto [weights, error, is_accurate] = factor.solve(width);
  weights.rightCols(problem.anchor_count()) *= problem.anchor_scale(width).asDiagonal();
  if (!is_accurate && (error > kRefinable || !refine(problem, factor, penalty, weights))) {
    return false;
  }
  sink.add({problem.samples(), width, penalty, Solver::kPrimal, weights});
  return true;
}

}  // namespace

std::vector<Request> solve_primal(const Problem& problem, PrimalFactor& factor, Requests requests,
                                  Sink& sink) {
  std::vector<Request> left;
  for (const double penalty : all_penalties(requests)) {
    const std::vector<Index> widths = widths_with(requests, penalty);
    factor.factor(problem, widths.back(), penalty);
    for (const Index width : widths) {
      if (!solve_width(problem, factor, width, penalty, sink)) add_request(left, width, penalty);
    }
  }
  return left;
}

}  // namespace ddsweep::linear::ridge
