#pragma once

#include "ddsweep/core/matrix.hpp"
#include "ddsweep/dense/product.hpp"

namespace ddsweep {

/// The rows in a panel: whole vectors on every SIMD target.
inline constexpr Index kPanel = 24;

/// Products take this many columns of a panel at a time, for this many panels, which then stay in
/// the second-level cache.
inline constexpr Index kPanelDepth = 8 * kPanel;
inline constexpr Index kPanelsAtOnce = 10;

/// A lower triangle, stored as panels of rows. Each is column-major and ends with the whole square
/// on the diagonal. Products can use a panel as it lies, where LAPACK copies its operands at each
/// step and needs twice the memory. A leading block is a prefix.
class Triangle {
 public:
  /// The numbers that hold a triangle of this size.
  static Index extent(Index size) {
    const Index rows = round_up(size, kPanel);
    return rows * (rows + kPanel) / 2;
  }

  /// Starts as zeros.
  explicit Triangle(Index size = 0) : size_(size) {
    reserve_large(numbers_, extent(size));
    numbers_.resize(extent(size));
  }

  [[nodiscard]] Index size() const { return size_; }

  /// Where a column starts in the panel whose first row is `top`.
  [[nodiscard]] double* at(Index top, Index column) {
    return numbers_.data() + extent(top) + column * kPanel;
  }
  [[nodiscard]] const double* at(Index top, Index column) const {
    return numbers_.data() + extent(top) + column * kPanel;
  }

  [[nodiscard]] double& operator()(Index row, Index column) {
    return at(row / kPanel * kPanel, column)[row % kPanel];
  }
  [[nodiscard]] double operator()(Index row, Index column) const {
    return at(row / kPanel * kPanel, column)[row % kPanel];
  }

 private:
  Index size_;
  AlignedVector<double> numbers_;
};

}  // namespace ddsweep
