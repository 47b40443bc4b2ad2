// Each width costs one back substitution in the factor of normal_equations.hpp.
#include "ridge/narrow_product.hpp"
#include "ridge/solvers.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {
namespace {

// False if it cannot be solved accurately.
bool solve_width(const Problem& problem, const PrimalFactor& factor, Index width, double penalty,
                 Sink& sink) {
  if (width > factor.width()) return false;
  PrimalFactor::Solved solved = factor.solve(width);
  Matrix& weights = solved.weights;
  weights.rightCols(problem.pulls()) *= problem.anchor_scale(width).asDiagonal();
  const auto correction = [&] {
    Matrix change = penalty * (problem.anchor_sides(width) - weights);
    problem.source.for_each_tile(0, problem.samples(), width, [&](Index row, ConstView features) {
      Matrix residual = -times(features, weights);
      residual.leftCols(problem.targets.cols()) += problem.targets.middleRows(row, features.rows());
      change += transpose_times(features, residual);
    });
    factor.cholesky().solve(change);
    return change;
  };
  if (!refine(solved.error, weights, problem.outputs, correction)) return false;
  sink.add({problem.samples(), width, penalty, weights});
  return true;
}

}  // namespace

std::vector<Request> solve_primal(const Problem& problem, PrimalFactor& factor, Requests requests,
                                  Sink& sink) {
  std::vector<Request> left;
  for (const double penalty : all_penalties(requests)) {
    if (sink.stopping()) break;
    const std::vector<Index> widths = widths_with(requests, penalty);
    factor.factor(problem, widths.back(), penalty);
    for (const Index width : widths) {
      if (sink.stopping()) break;
      if (!solve_width(problem, factor, width, penalty, sink)) add_request(left, width, penalty);
    }
  }
  return left;
}

}  // namespace ddsweep::ridge
