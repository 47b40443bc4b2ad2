#include "features/projection.hpp"

#include <algorithm>

#include "ddsweep/core/parallel.hpp"
#include "ddsweep/core/random.hpp"
#include "ddsweep/dense/simd.hpp"

namespace ddsweep {
namespace {

// For no more directions than a tile has columns.
template <typename T, typename Direction>
void project_tile(std::span<const SparseChunk<T>> chunks, Index first_row,
                  ConstViewOf<Direction> directions, T floor, ViewOf<T> out) {
  const Index width = round_up(out.cols(), simd_lanes<T>());
  const Index end_row = first_row + out.rows();
  RawVector<T> tile_memory(round_up(directions.rows(), kRun) * width);
  RawVector<T> sum_memory(kChunkRows * width);
  Eigen::Map<MatrixOf<T>> tile(tile_memory.data(), round_up(directions.rows(), kRun), width);
  tile.rightCols(width - out.cols()).setZero();
  tile.bottomRows(tile.rows() - directions.rows()).setZero();
  tile.topLeftCorner(directions.rows(), out.cols()) = directions.template cast<T>();
  for (Index row = first_row, count = 0; row < end_row; row += count) {
    const SparseChunk<T>& chunk = chunks[row / kChunkRows];
    count = std::min(chunk.rows - row % kChunkRows, end_row - row);
    Eigen::Map<MatrixOf<T>> sums(sum_memory.data(), chunk.rows, width);
    sums.setZero();
    add_product(chunk, tile.data(), width, sums.data());
    out.middleRows(row - first_row, count) =
        sums.block(row % kChunkRows, 0, count, out.cols()).cwiseMax(floor);
  }
}

// Each piece converts its own directions, so it needs many rows. Only threads that would be idle
// make it worth fewer, and no entry's rounding depends on that.
template <typename T, typename Direction>
void project_sparse(std::span<const SparseChunk<T>> chunks, Index first_row,
                    ConstViewOf<Direction> directions, T floor, ViewOf<T> out) {
  const Index tiles = ceil_div(out.cols(), widest_tile<T>());
  const Index bands = ceil_div(4 * (team_threads() - 1) + 1, tiles + 1);
  const Index step =
      std::clamp<Index>(round_up(out.rows() / bands, kChunkRows), 2 * kChunkRows, 24 * kChunkRows);
  parallel_pieces(out.rows(), step, [&](Index row, Index rows) {
    parallel_pieces(out.cols(), widest_tile<T>(), [&](Index column, Index columns) {
      project_tile<T, Direction>(chunks, first_row + row, directions.middleCols(column, columns),
                                 floor, out.block(row, column, rows, columns));
    });
  });
}

// BLAS rounds by a block's shape, so the blocks are fixed.
template <typename T, typename Direction>
void project_dense(ConstViewOf<T> inputs, ConstViewOf<Direction> directions, T floor,
                   ViewOf<T> out) {
  constexpr Index kColumns = 384;
  constexpr Index kRows = 512;
  parallel_pieces(out.cols(), kColumns, [&](Index column, Index columns) {
    const ConstViewOf<T> converted = directions.middleCols(column, columns).template cast<T>();
    parallel_pieces(out.rows(), kRows, [&](Index row, Index rows) {
      auto block = out.block(row, column, rows, columns);
      block.noalias() = inputs.middleRows(row, rows) * converted;
      block = block.cwiseMax(floor);
    });
  });
}

}  // namespace

template <typename T, typename Direction>
void project(const Inputs& inputs, Index first_row, ConstViewOf<Direction> directions, T floor,
             ViewOf<T> out) {
  double terms = real(out.rows() * directions.rows());
  if (inputs.prefers_sparse()) {
    const std::vector<SparseChunk<T>>& chunks = inputs.chunks<T>();
    project_sparse<T, Direction>(chunks, first_row, directions, floor, out);
    if (!chunks.empty()) {
      terms = real(out.rows() * kRun * chunks[0].ends.back()) / real(chunks[0].rows);
    }
  } else {
    project_dense<T, Direction>(inputs.dense<T>().middleRows(first_row, out.rows()), directions,
                                floor, out);
  }
  count_operations(2 * terms * real(out.cols()) * sizeof(T) / sizeof(double));
}
template void project<double, double>(const Inputs&, Index, ConstView, double, View);

Projection::Projection(Index dimension, Index seed, Index count,
                       const std::function<double(double)>& scale)
    : entry_square_(std::pow(scale(std::sqrt(real(dimension))), 2)),
      directions_(large_matrix<MatrixOf<float>>(dimension, count)) {
  constexpr Index kAtOnce = 16;  // a cache line of each row
  parallel_pieces(count, kAtOnce, [&](Index first, Index columns) {
    Columns drawn(dimension, columns);
    for (Index j = 0; j < columns; ++j) {
      Random random(seed, Purpose::kFeature, first + j);
      double square = 0;
      for (double& entry : drawn.col(j)) {
        entry = random.normal();
        square += entry * entry;
      }
      drawn.col(j) *= scale(std::sqrt(square));
    }
    directions_.middleCols(first, columns) = drawn.cast<float>();
  });
}

template <typename T>
void Projection::apply(const Inputs& inputs, Corner corner, T floor, ViewOf<T> out) const {
  project<T, float>(inputs, corner.row, directions_.middleCols(corner.column, out.cols()), floor,
                    out);
}

// Each product's running sum is rounded by itself. The rounding of the inputs reaches all products,
// through a random matrix whose largest singular value is known.
double Projection::float_variance(const RowSize& example, Index count) const {
  const double spread = std::sqrt(real(directions_.rows())) + std::sqrt(real(count));
  return entry_square_ *
         (example.square * (example.nonzeros + 1) / 2 + example.largest_square * spread * spread);
}

template void Projection::apply(const Inputs&, Corner, float, ViewOf<float>) const;
template void Projection::apply(const Inputs&, Corner, double, ViewOf<double>) const;

}  // namespace ddsweep
