#pragma once

#include "ddsweep/linalg/triangle.hpp"

namespace ddsweep {

/// A sum of outer products.
class Gram {
 public:
  explicit Gram(Index size) : lower_(size) {}
  explicit Gram(Triangle lower) : lower_(std::move(lower)) {}

  [[nodiscard]] Index size() const { return lower_.size(); }
  [[nodiscard]] const Triangle& lower() const { return lower_; }

  /// Adds vectors * vectors'.
  template <typename Vectors>
  void add_outer_products(const Vectors& vectors) {
    if (vectors.cols() == 0) return;
    const Index most = ceil_div(vectors.cols(), ceil_div(vectors.cols(), kPanelDepth));
    AlignedVector<double> panels(round_up(size(), kPanel) * most);
    for (Index first = 0; first < vectors.cols(); first += most) {
      const Index depth = std::min(most, vectors.cols() - first);
      for (Index top = 0; top < size(); top += kPanel) {
        const Index rows = std::min(kPanel, size() - top);
        Eigen::Map<Columns>(&panels[top * most], kPanel, depth).topRows(rows) =
            vectors.block(top, first, rows, depth);
      }
      add_panels(panels.data(), most, depth);
    }
  }

  /// Of the leading block.
  [[nodiscard]] Eigen::VectorXd diagonal(Index size) const;
  [[nodiscard]] double rms_diagonal(Index size) const;

  /// The lower triangle of the leading block, and zeros.
  [[nodiscard]] Columns dense(Index size) const;

  /// The leading block, as large as x, times x.
  [[nodiscard]] Eigen::VectorXd times(const Eigen::VectorXd& x) const;

 private:
  /// Each panel has room for `stride` columns, and uses `depth` of them.
  void add_panels(const double* panels, Index stride, Index depth);

  Triangle lower_;
};

}  // namespace ddsweep
