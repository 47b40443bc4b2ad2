#pragma once

#include <functional>

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

/// The feature matrix of the training examples. Its first rows are held, and the rest are built
/// again at each use, so that many examples or features take little memory.
class TrainingFeatures {
 public:
  using Fill = std::function<void(Corner, View)>;
  using Visit = std::function<void(Index, ConstView)>;

  /// The rows in a tile, and the columns in a strip.
  static constexpr Index kTileRows = 12 * kChunkRows;
  static constexpr Index kStripColumns = 768;

  TrainingFeatures(Index held_rows, Index width, Fill fill);

  [[nodiscard]] const Matrix& held() const { return held_; }

  /// The block that starts at a corner, in `scratch` or where it is held.
  [[nodiscard]] ConstView block(Corner corner, View scratch) const;

  /// Calls visit(first row, features) for the rows [first, end) in a few large pieces.
  void for_each_tile(Index first, Index end, Index width, const Visit& visit) const;
  /// Calls visit(first column, features) for the columns [first, end) of so many rows.
  void for_each_strip(Index rows, Index first, Index end, const Visit& visit) const;

  /// Lets `use` overwrite a leading block. If that is held it is then built again, which costs less
  /// than the factorisations that need it, where a copy would double a task's memory.
  void lend(Index rows, Index width, const std::function<void(View)>& use) const;

 private:
  mutable Matrix held_;
  Fill fill_;
};

}  // namespace ddsweep
