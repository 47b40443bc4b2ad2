#pragma once

#include <functional>

#include "ddsweep/core/matrix.hpp"
#include "ddsweep/dense/product.hpp"

namespace ddsweep {

/// The rows in a panel: whole vectors on every SIMD target.
inline constexpr Index kPanel = 24;
/// Products take this many columns of a panel at a time, for this many panels, which then stay in
/// the second-level cache.
inline constexpr Index kPanelDepth = 8 * kPanel;
inline constexpr Index kPanelsAtOnce = 10;
/// The columns that are added to a triangle in one pass over it.
inline constexpr Index kUpdateDepth = 4 * kPanelDepth;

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
  explicit Triangle(Index size = 0);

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

  /// scale * P P', for a matrix P of `depth` columns that is laid out in panels too.
  struct OuterProducts {
    std::function<const double*(Index top)> panel_at;
    Index depth;
    double scale = 1;
  };
  /// Adds them to the columns from `first` up to `end`, in the rows up to `rows`.
  void add(const OuterProducts& products, Index first, Index end, Index rows);

 private:
  Index size_;
  RawVector<double> numbers_;
};

}  // namespace ddsweep
