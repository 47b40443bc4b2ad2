#include "ridge/solvers/normal_equations.hpp"

#include <utility>

#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/trust.hpp"

namespace ddsweep::linear::ridge {

void NormalEquations::include(const Problem& problem) {
  const auto add = [&](Index row, ConstView features) {
    gram_.add_outer_products(features.transpose());
    fit_rhs_ += transpose_times(features, problem.targets.middleRows(row, features.rows()));
  };
  const Index first = std::exchange(samples_, problem.samples());
  problem.source.for_each_tile(first, samples_, gram_.size(), add);
  target_squares_ += problem.targets.bottomRows(samples_ - first).colwise().squaredNorm();
}

// The anchor part needs no such test, since its residual is its output.
bool NormalEquations::keeps_losses(double error, const Eigen::RowVectorXd& explained) const {
  for (Index first = 0; first < explained.size(); first += outputs_) {
    const double targets = target_squares_.segment(first, outputs_).sum() / real(samples_);
    const double residuals = (1 - 2 * error - kGramRounding * real(samples_)) * targets -
                             explained.segment(first, outputs_).sum() / real(samples_);
    if (!keeps_loss(error * std::sqrt(targets), std::sqrt(std::max(residuals, 0.0)))) return false;
  }
  return true;
}

void PrimalFactor::factor(const Problem& problem, Index width, double penalty) {
  const Index reached = cholesky_.factor(equations_.gram(), width, penalty);
  penalty_ = penalty;
  aim_ = problem.strictness * kAccurate;
  forward_solved_.resize(reached, problem.rhs_count() + kProbes);
  forward_solved_ << equations_.fit_rhs().topRows(reached),
      penalty * problem.anchor_stream.topRows(reached), draw_probes(reached);
  cholesky_.forward(forward_solved_);
}

ConstView PrimalFactor::forward_solved() const {
  return forward_solved_.leftCols(forward_solved_.cols() - kProbes);
}

PrimalFactor::Solved PrimalFactor::solve(Index width) const {
  Matrix solved = forward_solved_.topRows(width);
  cholesky_.backward(solved);
  const double error =
      expected_error(equations_.gram().rms_diagonal(width), solved.rightCols(kProbes));
  return {solved.leftCols(solved.cols() - kProbes), error,
          error <= aim_ && keeps_losses(error, solved)};
}

bool PrimalFactor::keeps_losses(double error, const Matrix& weights) const {
  const Index fits = equations_.fit_rhs().cols();
  return equations_.keeps_losses(
      error, forward_solved_.topLeftCorner(weights.rows(), fits).colwise().squaredNorm() +
                 penalty_ * weights.leftCols(fits).colwise().squaredNorm());
}

double PrimalFactor::sensitivity(const Problem& problem, Index width) const {
  const Eigen::VectorXd squares = equations_.gram().diagonal(width);
  Matrix moves = draw_probes(width);
  const double trace = squares.sum();
  for (Index j = 0; j < width; ++j) {
    moves.row(j) *= feature_doubt(problem, width, trace, kGramRounding * std::sqrt(squares[j]));
  }
  cholesky_.solve(moves);
  return moves.norm() / std::sqrt(kProbes);
}

double PrimalFactor::error_at(Index width) const {
  if (width > this->width()) return std::numeric_limits<double>::infinity();
  Matrix probes = forward_solved_.topRightCorner(width, kProbes);
  cholesky_.backward(probes);
  return expected_error(equations_.gram().rms_diagonal(width), probes);
}

}  // namespace ddsweep::linear::ridge
