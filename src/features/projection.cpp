#include "features/projection.hpp"

#include <algorithm>

#include "ddsweep/core/random.hpp"
#include "ddsweep/dense/simd.hpp"

namespace ddsweep {
namespace {

template <typename T, typename Direction>
void project_sparse(std::span<const SparseChunk<T>> chunks, Index first_row,
                    ConstViewOf<Direction> directions, T floor, ViewOf<T> out) {
  const Index widest = widest_tile<T>();
  const Index end_row = first_row + out.rows();
  AlignedVector<T> tile_memory(round_up(directions.rows(), kRun) * widest);
  AlignedVector<T> sum_memory(kChunkRows * widest);
  for (Index column = 0; column < out.cols(); column += widest) {
    const Index used = std::min(widest, out.cols() - column);
    const Index width = round_up(used, simd_lanes<T>());
    Eigen::Map<MatrixOf<T>> tile(tile_memory.data(), round_up(directions.rows(), kRun), width);
    if (used < widest) tile.setZero();
    tile.topLeftCorner(directions.rows(), used) =
        directions.middleCols(column, used).template cast<T>();
    for (Index row = first_row, count = 0; row < end_row; row += count) {
      const SparseChunk<T>& chunk = chunks[row / kChunkRows];
      count = std::min(chunk.rows - row % kChunkRows, end_row - row);
      Eigen::Map<MatrixOf<T>> sums(sum_memory.data(), chunk.rows, width);
      sums.setZero();
      add_product(chunk, tile.data(), width, sums.data());
      out.block(row - first_row, column, count, used) =
          sums.block(row % kChunkRows, 0, count, used).cwiseMax(floor);
    }
  }
}

template <typename T, typename Direction>
void project_dense(ConstViewOf<T> inputs, ConstViewOf<Direction> directions, T floor,
                   ViewOf<T> out) {
  constexpr Index kColumns = 1024;  // bounds the converted copy of the directions
  for (Index column = 0; column < out.cols(); column += kColumns) {
    auto block = out.middleCols(column, std::min(kColumns, out.cols() - column));
    const ConstViewOf<T> converted = directions.middleCols(column, block.cols()).template cast<T>();
    block.noalias() = inputs * converted;
    block = block.cwiseMax(floor);
  }
}

}  // namespace

template <typename T, typename Direction>
void project(const Inputs& inputs, Index first_row, ConstViewOf<Direction> directions, T floor,
             ViewOf<T> out) {
  if (inputs.prefers_sparse()) {
    project_sparse<T, Direction>(inputs.chunks<T>(), first_row, directions, floor, out);
  } else {
    project_dense<T, Direction>(inputs.dense<T>().middleRows(first_row, out.rows()), directions,
                                floor, out);
  }
}

template void project<double, double>(const Inputs&, Index, ConstView, double, View);

Projection::Projection(Index dimension, Index seed, Index count,
                       const std::function<double(double)>& scale)
    : entry_square_(std::pow(scale(std::sqrt(real(dimension))), 2)),
      directions_(large_matrix<MatrixOf<float>>(dimension, count)) {
  constexpr Index kAtOnce = 16;  // a cache line of each row
  Columns drawn(dimension, kAtOnce);
  for (Index first = 0; first < count; first += kAtOnce) {
    const Index columns = std::min(kAtOnce, count - first);
    for (Index j = 0; j < columns; ++j) {
      Random random(seed, Purpose::kFeature, first + j);
      double square = 0;
      for (double& entry : drawn.col(j)) {
        entry = random.normal();
        square += entry * entry;
      }
      drawn.col(j) *= scale(std::sqrt(square));
    }
    directions_.middleCols(first, columns) = drawn.leftCols(columns).cast<float>();
  }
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
