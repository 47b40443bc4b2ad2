#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep::ridge {

/// Collects weights of many widths and multiplies them all by the features in one pass. Each range
/// of feature columns is built once and meets, in one large product, every width that reaches it.
template <typename T>
class Predictor {
 public:
  /// Gives the block of features that starts at a corner, in `scratch` or where it already is.
  using Features = std::function<ConstViewOf<T>(Corner corner, ViewOf<T> scratch)>;
  using Outputs = Eigen::Ref<const ColumnsOf<T>>;
  /// Takes one solution's outputs for the examples from `first_row` on.
  using Consumer = std::function<void(std::size_t id, Index first_row, Outputs outputs)>;

  void add(std::size_t id, ColumnsOf<T> weights) {
    bytes_ += real(weights.size()) * sizeof(T);
    columns_ += weights.cols();
    entries_.push_back({id, std::move(weights)});
  }

  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// Predicts `rows` examples, and forgets the weights.
  void run(Index rows, const Features& features, const Consumer& consume) {
    if (entries_.empty()) return;
    std::ranges::stable_sort(entries_, std::greater(), &Entry::width);
    const Index tiles = ceil_div(rows, std::clamp<Index>(kOutputs / columns_, 256, 4096));
    const Index tile_rows = std::min(rows, round_up(ceil_div(rows, tiles), kChunkRows));
    const Index depth = std::min(kDepth, entries_.front().width());
    auto outputs = large_matrix<ColumnsOf<T>>(tile_rows, columns_);
    ColumnsOf<T> panel(depth, columns_);
    MatrixOf<T> scratch(tile_rows, depth);
    for (Index row = 0; row < rows; row += tile_rows) {
      const Index height = std::min(tile_rows, rows - row);
      outputs.setZero();
      for (Index first = 0, end = 0; first < entries_.front().width(); first = end) {
        end = range_end(first);
        const Index used = gather(first, panel.topRows(end - first));
        outputs.topLeftCorner(height, used).noalias() +=
            features({row, first}, scratch.topLeftCorner(height, end - first)) *
            panel.topLeftCorner(end - first, used);
      }
      Index column = 0;
      for (const Entry& entry : entries_) {
        consume(entry.id, row, outputs.block(0, column, height, entry.weights.cols()));
        column += entry.weights.cols();
      }
    }
    *this = {};
  }

 private:
  static constexpr Index kDepth = 384;
  static constexpr Index kOutputs = 14'000'000;

  struct Entry {
    std::size_t id;
    ColumnsOf<T> weights;

    [[nodiscard]] Index width() const { return weights.rows(); }
  };

  // Ends a range with the last width inside it, so that little of the panel is padding.
  [[nodiscard]] Index range_end(Index first) const {
    const auto inside =
        std::ranges::lower_bound(entries_, first + kDepth, std::greater(), &Entry::width);
    const bool is_long = inside != entries_.end() && inside->width() > first + kDepth / 4;
    return std::min(is_long ? inside->width() : first + kDepth, entries_.front().width());
  }

  // Copies the weights for the features from `first` on, and returns how many columns have any.
  [[nodiscard]] Index gather(Index first, Eigen::Ref<ColumnsOf<T>> panel) const {
    Index column = 0;
    for (const auto& [id, weights] : entries_) {
      const Index rows = std::min(panel.rows(), weights.rows() - first);
      if (rows <= 0) break;
      panel.block(0, column, rows, weights.cols()) = weights.middleRows(first, rows);
      panel.block(rows, column, panel.rows() - rows, weights.cols()).setZero();
      column += weights.cols();
    }
    return column;
  }

  std::vector<Entry> entries_;
  double bytes_ = 0;
  Index columns_ = 0;
};

}  // namespace ddsweep::ridge
