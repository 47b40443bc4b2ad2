#pragma once

#include <utility>

#include "ddsweep/core/parallel.hpp"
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
    const Index most = ceil_div(vectors.cols(), ceil_div(vectors.cols(), kUpdateDepth));
    panels_.clear();
    reserve_large(panels_, round_up(size(), kPanel) * most);
    panels_.resize(round_up(size(), kPanel) * most);
    const auto panel_at = [&](Index top) { return &panels_[top * most]; };
    for (Index first = 0; first < vectors.cols(); first += most) {
      const Index depth = std::min(most, vectors.cols() - first);
      parallel_pieces(size(), kPanel, [&](Index top, Index rows) {
        Eigen::Map<Columns> panel(panel_at(top), kPanel, depth);
        panel.topRows(rows) = vectors.block(top, first, rows, depth);
        panel.bottomRows(kPanel - rows).setZero();
      });
      lower_.add({panel_at, depth}, 0, size(), size());
    }
  }

  /// Hands over its numbers, and is then empty.
  [[nodiscard]] Triangle release() { return std::exchange(*this, Gram(0)).lower_; }

  /// Of the leading block.
  [[nodiscard]] Eigen::VectorXd diagonal(Index size) const;
  [[nodiscard]] double rms_diagonal(Index size) const;

  /// The lower triangle of the leading block, and zeros.
  [[nodiscard]] Columns dense(Index size) const;

  /// The leading block, as large as x, times x.
  [[nodiscard]] Eigen::VectorXd times(const Eigen::VectorXd& x) const;

 private:
  Triangle lower_;
  RawVector<double> panels_;  // kept, since touching new memory costs more than filling it
};

}  // namespace ddsweep
