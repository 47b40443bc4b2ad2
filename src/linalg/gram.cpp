#include "ddsweep/linalg/gram.hpp"

#include <algorithm>

namespace ddsweep {

Eigen::VectorXd Gram::diagonal(Index size) const {
  return Eigen::VectorXd::NullaryExpr(size, [&](Index i) { return lower_(i, i); });
}

double Gram::rms_diagonal(Index size) const {
  return diagonal(size).stableNorm() / std::sqrt(real(size));
}

Columns Gram::dense(Index size) const {
  auto matrix = large_matrix<Columns>(size, size);
  parallel_pieces(size, kPanel, [&](Index first, Index count) {
    for (Index column = first; column < first + count; ++column) {
      for (Index row = 0; row < size; ++row) {
        matrix(row, column) = row < column ? 0 : lower_(row, column);
      }
    }
  });
  return matrix;
}

Eigen::VectorXd Gram::times(const Eigen::VectorXd& x) const {
  Eigen::VectorXd product = Eigen::VectorXd::Zero(x.size());
  for (Index top = 0; top < x.size(); top += kPanel) {
    const Index rows = std::min(kPanel, x.size() - top);
    const Eigen::Map<const Columns> panel(lower_.at(top, 0), kPanel, top + rows);
    product.segment(top, rows).noalias() += panel.topRows(rows) * x.head(top + rows);
    product.head(top).noalias() +=
        panel.topLeftCorner(rows, top).transpose() * x.segment(top, rows);
  }
  return product;
}

}  // namespace ddsweep
