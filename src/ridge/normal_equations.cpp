#include "ridge/normal_equations.hpp"

#include <utility>

#include "ridge/narrow_product.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {

void NormalEquations::include(const Problem& problem) {
  const auto add = [&](Index row, ConstView features) {
    gram_.add_outer_products(features.transpose());
    fit_sides_ += transpose_times(features, problem.targets.middleRows(row, features.rows()));
  };
  const Index first = std::exchange(samples_, problem.samples());
  problem.source.for_each_tile(first, samples_, gram_.size(), add);
}

void PrimalFactor::factor(const Problem& problem, Index width, double penalty) {
  const Index reached = cholesky_.factor(equations_.gram(), width, penalty);
  halfway_.resize(reached, problem.sides() + kProbes);
  halfway_ << equations_.fit_sides().topRows(reached),
      penalty * problem.anchor_stream.topRows(reached), draw_probes(reached);
  cholesky_.forward(halfway_);
}

ConstView PrimalFactor::halfway() const { return halfway_.leftCols(halfway_.cols() - kProbes); }

PrimalFactor::Solved PrimalFactor::solve(Index width) const {
  Matrix solved = halfway_.topRows(width);
  cholesky_.backward(solved);
  return {solved.leftCols(solved.cols() - kProbes),
          expected_error(equations_.gram().rms_diagonal(width), solved.rightCols(kProbes))};
}

double PrimalFactor::error_at(Index width) const {
  if (width > this->width()) return std::numeric_limits<double>::infinity();
  Matrix probes = halfway_.topRightCorner(width, kProbes);
  cholesky_.backward(probes);
  return expected_error(equations_.gram().rms_diagonal(width), probes);
}

}  // namespace ddsweep::ridge
