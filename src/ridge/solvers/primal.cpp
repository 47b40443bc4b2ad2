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

// Returns the widths that it cannot solve accurately.
std::vector<Index> solve_widths(const Problem& problem, const PrimalFactor& factor,
                                std::span<const Index> widths, double penalty, Sink& sink) {
  std::vector<PrimalFactor::Solved> all(widths.size());
  parallel_for(std::ssize(widths), [&](Index i) {
    all[i] = factor.solve(widths[i]);
    all[i].weights.rightCols(problem.anchor_count()) *=
        problem.anchor_scale(widths[i]).asDiagonal();
  });
  std::vector<Solution> solutions;
  std::vector<Index> left;
  for (auto& [weights, error, is_accurate] : all) {
    if (is_accurate || (error <= kRefinable && refine(problem, factor, penalty, weights))) {
      solutions.push_back({problem.samples(), weights.rows(), penalty, Solver::kPrimal, weights});
    } else {
      left.push_back(weights.rows());
    }
  }
  sink.add(solutions);
  return left;
}

}  // namespace

std::vector<Request> solve_primal(const Problem& problem, PrimalFactor& factor, Requests requests,
                                  Sink& sink) {
  constexpr Index kWeightsAtOnce = 1 << 20;
  std::vector<Request> left;
  for (const double penalty : all_penalties(requests)) {
    std::vector<Index> widths = widths_with(requests, penalty);
    const std::size_t at_once = ceil_div(kWeightsAtOnce, widths.back() * problem.rhs_count());
    factor.factor(problem, widths.back(), penalty);
    for (; !widths.empty() && widths.back() > factor.width(); widths.pop_back()) {
      add_request(left, widths.back(), penalty);
    }
    for (std::size_t first = 0; first < widths.size(); first += at_once) {
      const auto some = std::span(widths).subspan(first, std::min(at_once, widths.size() - first));
      for (const Index width : solve_widths(problem, factor, some, penalty, sink)) {
        add_request(left, width, penalty);
      }
    }
  }
  return left;
}

}  // namespace ddsweep::linear::ridge
