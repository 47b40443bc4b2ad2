#include "ddsweep/linear/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/dense/product.hpp"

namespace ddsweep {
namespace {

// outputs += scale * features * weights. A piece transposes the features of a few examples, so that
// its SIMD lanes run down the columns of the outputs, which must have room for whole vectors.
template <typename T>
void add_outputs_of(ConstViewOf<T> features, Eigen::Ref<const ColumnsOf<T>> weights, T scale,
                    Eigen::Ref<ColumnsOf<T>> outputs) {
  constexpr Index kColumns = 1536;
  const Index depth = features.cols();
  const Index tile = widest_tile<T>();
  parallel_pieces(weights.cols(), kColumns, [&](Index column, Index columns) {
    parallel_pieces(features.rows(), tile, [&](Index row, Index rows) {
      RawVector<T> memory(depth * tile);
      Eigen::Map<MatrixOf<T>> transposed(memory.data(), depth, tile);
      if (rows < tile) transposed.setZero();
      const Index whole = std::is_same_v<T, float> ? depth - depth % simd_lanes<T>() : 0;
      if constexpr (std::is_same_v<T, float>) {
        transpose({features.row(row).data(), features.outerStride()}, rows, whole,
                  {memory.data(), tile});
      }
      transposed.bottomLeftCorner(depth - whole, rows) =
          features.block(row, whole, rows, depth - whole).transpose();
      const T* const entries = weights.col(column).data();
      multiply(Product<T>{.size = {columns, depth, rows},
                          .left = {entries, weights.outerStride(), 1},
                          .right = {memory.data(), tile},
                          .result = {&outputs(row, column), outputs.outerStride()},
                          .scale = scale,
                          .wanted_next = entries + 12 * weights.outerStride()});
    });
  });
  count_operations(2 * real(features.size() * weights.cols()) * sizeof(T) / sizeof(double));
}

}  // namespace

Index Predictor::tile_height(Index rows) const {
  const Index tiles = ceil_div(rows, std::clamp<Index>(kOutputs / columns_, 256, kMostRows));
  return std::min(rows, round_up(ceil_div(rows, tiles), kChunkRows));
}

// Ends a range with the last width inside it, so that little of the panel is padding.
Index Predictor::range_end(Index first) const {
  const auto inside =
      std::ranges::lower_bound(entries_, first + kDepth, std::greater(), &Entry::width);
  const bool is_long = inside != entries_.end() && inside->width() > first + kDepth / 4;
  return std::min(is_long ? inside->width() : first + kDepth, widest_);
}

// Copies the weights for the features from `first` on, and returns how many columns have any.
template <typename T>
Index Predictor::gather(Index first, double scale, Eigen::Ref<ColumnsOf<T>> panel) const {
  const std::span reaching(
      entries_.begin(), std::ranges::lower_bound(entries_, first, std::greater(), &Entry::width));
  parallel_rows(std::ssize(reaching), panel.rows() * entries_[0].weights.cols(),
                [&](Index start, Index count) {
                  for (const auto& [id, weights, column] : reaching.subspan(start, count)) {
                    const Index rows = std::min(panel.rows(), weights.rows() - first);
                    auto own = panel.middleCols(column, weights.cols());
                    own.topRows(rows) =
                        (scale * weights.middleRows(first, rows)).template cast<T>();
                    own.bottomRows(panel.rows() - rows).setZero();
                  }
                });
  return reaching.back().column + reaching.back().weights.cols();
}

template <typename T>
std::vector<Predictor::Entry> Predictor::run(Index rows, const Features<T>& features,
                                             const Consumer<T>& consume) {
  if (entries_.empty()) return {};
  std::ranges::stable_sort(entries_, std::greater(), &Entry::width);
  for (Index column = 0; Entry & entry : entries_) {
    entry.column = std::exchange(column, column + entry.weights.cols());
  }
  const Index tile_rows = tile_height(rows);
  auto outputs = large_matrix<ColumnsOf<T>>(padded_width(tile_rows), columns_);
  RawVector<T> panel_memory(std::min(kDepth, widest_) * columns_);
  auto scratch = large_matrix<MatrixOf<T>>(tile_rows, std::min(kDepth, widest_));
  for (Index row = 0; row < rows; row += tile_rows) {
    const Index height = std::min(tile_rows, rows - row);
    parallel_rows(columns_, outputs.rows(),
                  [&](Index column, Index count) { outputs.middleCols(column, count).setZero(); });
    // Each tile scales the weights by a factor of its own, so that they round differently.
    const T scale = std::is_same_v<T, float> ? std::exp2(real(row) / real(rows)) : 1;
    for (Index first = 0, end = 0; first < widest_; first = end) {
      end = range_end(first);
      Eigen::Map<ColumnsOf<T>> panel(panel_memory.data(), end - first, columns_);
      const Index used = gather<T>(first, 1.0 / scale, panel);
      add_outputs_of<T>(features({row, first}, scratch.topLeftCorner(height, end - first)),
                        panel.leftCols(used), scale, outputs);
    }
    parallel_for(std::ssize(entries_), [&](Index i) {
      const Entry& entry = entries_[i];
      consume(entry.id, row, outputs.block(0, entry.column, height, entry.weights.cols()));
    });
  }
  return std::exchange(*this, {}).entries_;
}

template std::vector<Predictor::Entry> Predictor::run(Index, const Features<float>&,
                                                      const Consumer<float>&);
template std::vector<Predictor::Entry> Predictor::run(Index, const Features<double>&,
                                                      const Consumer<double>&);

}  // namespace ddsweep
