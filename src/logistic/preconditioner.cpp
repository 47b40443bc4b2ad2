#include "logistic/preconditioner.hpp"

#include <algorithm>

#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/cost.hpp"

namespace ddsweep::linear::logistic {
namespace {

// The examples that are left out add at most this many shifts to the block's trace.
constexpr double kLeftOutTrace = 40;
// A shift below this share of the trace would be lost in rounding.
constexpr double kLeastShift = 1e-12;

std::vector<Index> rows_that_matter(const Eigen::ArrayXd& traces, double shift, Index most) {
  double least = shift;
  while ((traces <= least).select(traces, 0).sum() > kLeftOutTrace * shift) least /= 2;
  std::vector<Index> rows;
  for (Index row = 0; row < traces.size(); ++row) {
    if (traces[row] > least) rows.push_back(row);
  }
  if (std::ssize(rows) <= most) return rows;
  std::ranges::stable_sort(rows, std::greater(), [&](Index row) { return traces[row]; });
  rows.resize(most);
  return rows;
}

}  // namespace

Preconditioner::Preconditioner(ConstView features, const Eigen::VectorXd& squares,
                               Matrix curvatures, double shift)
    : features_(features) {
  // Two classes move in opposite ways, which doubles the curvature that either one meets.
  if (curvatures.cols() == 2) curvatures = (2 * curvatures.col(0)).eval();
  const double numbers = std::max(kBytes / sizeof(double), real(features.size()));
  const Index largest = std::lround(std::sqrt(2 * numbers / real(curvatures.cols())));
  for (const auto own : curvatures.colwise()) {
    const Eigen::ArrayXd traces = own.cwiseProduct(squares);
    const double safe = std::max(shift, kLeastShift * traces.sum());
    std::vector<Index> rows =
        rows_that_matter(traces, safe, features.cols() <= largest ? features.rows() : largest);
    Eigen::VectorXd roots = own(rows).cwiseSqrt();
    blocks_.push_back({std::move(rows), std::move(roots), safe});
  }
}

double Preconditioner::cost() const {
  double total = 0;
  for (const Block& block : blocks_) {
    const Index side = std::min(std::ssize(block.rows), features_.cols());
    total +=
        real(std::ssize(block.rows) * features_.cols()) * (real(side) + 2 * cost::kPerElement) +
        cost::cholesky(side);
  }
  return total;
}

Gram Preconditioner::gram_of(const Block& block) const {
  const Index count = std::ssize(block.rows);
  Gram gram(is_dual(block) ? count : features_.cols());
  Matrix tile;
  for (Index first = 0; first < std::max(count, features_.cols()); first += kPanelDepth) {
    if (is_dual(block)) {
      tile.resize(count, std::min(kPanelDepth, features_.cols() - first));
      for (Index i = 0; i < count; ++i) {
        tile.row(i) = block.roots[i] * features_.row(block.rows[i]).segment(first, tile.cols());
      }
      gram.add_outer_products(tile);
    } else {
      tile.resize(std::min(kPanelDepth, count - first), features_.cols());
      for (Index i = 0; i < tile.rows(); ++i) {
        tile.row(i) = block.roots[first + i] * features_.row(block.rows[first + i]);
      }
      gram.add_outer_products(tile.transpose());
    }
  }
  return gram;
}

void Preconditioner::factor() {
  for (Block& block : blocks_) {
    if (block.rows.empty()) continue;
    const Gram gram = gram_of(block);
    while (block.factor.factor(gram, gram.size(), block.shift) < gram.size() &&
           std::isfinite(block.shift)) {
      block.shift *= 100;
    }
  }
}

Matrix Preconditioner::apply(const Matrix& residual) const {
  const Index count = std::ssize(blocks_);
  Matrix result = residual.leftCols(count);
  if (std::ranges::any_of(blocks_, [&](const Block& block) { return is_dual(block); })) {
    const Matrix along = times(features_, result);
    Matrix back = Matrix::Zero(along.rows(), count);
    parallel_for(count, [&](Index k) {
      const Block& block = blocks_[k];
      if (!is_dual(block) || block.rows.empty()) return;
      Matrix own = block.roots.cwiseProduct(along(block.rows, k));
      block.factor.solve(own);
      back(block.rows, k) = block.roots.cwiseProduct(own);
    });
    result -= transpose_times(features_, back);
  }
  parallel_for(count, [&](Index k) {
    if (is_dual(blocks_[k])) {
      result.col(k) /= blocks_[k].shift;
    } else {
      blocks_[k].factor.solve(result.middleCols(k, 1));
    }
  });
  if (count < residual.cols()) return result * Eigen::RowVector2d(1, -1);
  return result.colwise() - result.rowwise().mean();
}

}  // namespace ddsweep::linear::logistic
