#pragma once

#include <functional>

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

/// The feature matrix of the training examples. Its first rows are held, and the rest are built
/// again at each use, so that many examples take little memory.
class TrainingFeatures {
 public:
  using Fill = std::function<void(Corner, View)>;

  TrainingFeatures(Index held_rows, Index width, Fill fill)
      : held_(large_matrix(held_rows, width)), fill_(std::move(fill)) {
    if (held_rows > 0) fill_({}, held_);
  }

  [[nodiscard]] const Matrix& held() const { return held_; }

  /// The block that starts at a corner, in `scratch` or where it is held.
  [[nodiscard]] ConstView block(Corner corner, View scratch) const {
    if (corner.row + scratch.rows() <= held_.rows()) {
      return held_.block(corner.row, corner.column, scratch.rows(), scratch.cols());
    }
    fill_(corner, scratch);
    return scratch;
  }

  /// Calls visit(first row, features) for the rows [first, end) in a few large pieces.
  void for_each_tile(Index first, Index end, Index width,
                     const std::function<void(Index, ConstView)>& visit) const {
    constexpr Index kRows = 12 * kChunkRows;
    Matrix scratch(std::min(kRows, end - first), width);
    for (Index row = first; row < end; row += kRows) {
      visit(row, block({row, 0}, scratch.topRows(std::min(kRows, end - row))));
    }
  }

  /// Lets `use` overwrite a leading block of the held features, which is then built again. That
  /// costs less than the factorisations that need it, where a copy would double a task's memory.
  void lend(Index rows, Index width, const std::function<void(View)>& use) const {
    use(held_.topLeftCorner(rows, width));
    fill_({}, held_.topLeftCorner(rows, width));
  }

 private:
  mutable Matrix held_;
  Fill fill_;
};

}  // namespace ddsweep
