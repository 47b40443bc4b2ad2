#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

/// Collects weights of many widths and multiplies them all by the features in one pass. Each range
/// of feature columns is built once and meets, in one large product, every width that reaches it.
class Predictor {
 public:
  /// The most features in one product.
  static constexpr Index kDepth = 384;
  /// The most examples.
  static constexpr Index kMostRows = 2048;
  /// The most outputs that it holds.
  static constexpr Index kOutputs = 14'000'000;

  struct Entry {
    std::size_t id;
    Columns weights;

    [[nodiscard]] Index width() const { return weights.rows(); }
  };

  /// Gives the block of features that starts at a corner, in `scratch` or where it already is.
  template <typename T>
  using Features = std::function<ConstViewOf<T>(Corner corner, ViewOf<T> scratch)>;
  /// Takes one solution's outputs for the examples from `first_row` on.
  template <typename T>
  using Consumer =
      std::function<void(std::size_t id, Index first_row, Eigen::Ref<const ColumnsOf<T>> outputs)>;

  void add(std::size_t id, Columns weights) {
    bytes_ += real(weights.size()) * sizeof(double);
    columns_ += weights.cols();
    widest_ = std::max(widest_, weights.rows());
    entries_.push_back({id, std::move(weights)});
  }

  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index widest() const { return widest_; }

  /// Predicts `rows` examples in the precision T, and hands the weights back.
  template <typename T>
  std::vector<Entry> run(Index rows, const Features<T>& features, const Consumer<T>& consume) {
    if (entries_.empty()) return {};
    std::ranges::stable_sort(entries_, std::greater(), &Entry::width);
    const Index tile_rows = tile_height(rows);
    const Index depth = std::min(kDepth, widest_);
    auto outputs = large_matrix<ColumnsOf<T>>(tile_rows, columns_);
    ColumnsOf<T> panel(depth, columns_);
    MatrixOf<T> scratch(tile_rows, depth);
    for (Index row = 0; row < rows; row += tile_rows) {
      const Index height = std::min(tile_rows, rows - row);
      outputs.setZero();
      // Each tile scales the weights by a factor of its own, so that they round differently.
      const T scale = std::is_same_v<T, float> ? std::exp2(real(row) / real(rows)) : 1;
      for (Index first = 0, end = 0; first < widest_; first = end) {
        end = range_end(first);
        const Index used = gather<T>(first, 1.0 / scale, panel.topRows(end - first));
        outputs.topLeftCorner(height, used).noalias() +=
            scale * (features({row, first}, scratch.topLeftCorner(height, end - first)) *
                     panel.topLeftCorner(end - first, used));
      }
      Index column = 0;
      for (const Entry& entry : entries_) {
        consume(entry.id, row, outputs.block(0, column, height, entry.weights.cols()));
        column += entry.weights.cols();
      }
    }
    return std::exchange(*this, {}).entries_;
  }

 private:
  [[nodiscard]] Index tile_height(Index rows) const {
    const Index tiles = ceil_div(rows, std::clamp<Index>(kOutputs / columns_, 256, kMostRows));
    return std::min(rows, round_up(ceil_div(rows, tiles), kChunkRows));
  }

  // Ends a range with the last width inside it, so that little of the panel is padding.
  [[nodiscard]] Index range_end(Index first) const {
    const auto inside =
        std::ranges::lower_bound(entries_, first + kDepth, std::greater(), &Entry::width);
    const bool is_long = inside != entries_.end() && inside->width() > first + kDepth / 4;
    return std::min(is_long ? inside->width() : first + kDepth, widest_);
  }

  // Copies the weights for the features from `first` on, and returns how many columns have any.
  template <typename T>
  [[nodiscard]] Index gather(Index first, double scale, Eigen::Ref<ColumnsOf<T>> panel) const {
    Index column = 0;
    for (const auto& [id, weights] : entries_) {
      const Index rows = std::min(panel.rows(), weights.rows() - first);
      if (rows <= 0) break;
      panel.block(0, column, rows, weights.cols()) =
          (scale * weights.middleRows(first, rows)).template cast<T>();
      panel.block(rows, column, panel.rows() - rows, weights.cols()).setZero();
      column += weights.cols();
    }
    return column;
  }

  std::vector<Entry> entries_;
  double bytes_ = 0;
  Index columns_ = 0;
  Index widest_ = 0;
};

}  // namespace ddsweep
