#include "ddsweep/linalg/narrow_product.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "ddsweep/core/parallel.hpp"
#include "ddsweep/dense/product.hpp"

namespace ddsweep {
namespace {

constexpr Index kTileColumns = 24;

// A matrix cut into tiles of columns, each row-major and whole vectors wide.
class Tiles {
 public:
  Tiles(Index rows, Index columns)
      : rows_(rows),
        columns_(columns),
        width_(round_up(std::min(columns, kTileColumns), simd_lanes<double>())),
        numbers_(ceil_div(columns, kTileColumns) * rows * width_) {}

  explicit Tiles(ConstView matrix) : Tiles(matrix.rows(), matrix.cols()) {
    for (Index column = 0; column < columns_; column += kTileColumns) {
      tile(column) = matrix.middleCols(column, used(column));
    }
  }

  /// Hands over its first rows, and becomes zero.
  void move_to(View matrix) {
    for (Index column = 0; column < columns_; column += kTileColumns) {
      matrix.middleCols(column, used(column)) = tile(column).topRows(matrix.rows());
    }
    std::ranges::fill(numbers_, 0);
  }

  /// From `row` on, adds product.left times `right` from `right_row` on.
  void add(Product<double> product, Index row, const Tiles& right, Index right_row) {
    for (Index column = 0; column < columns_; column += kTileColumns) {
      product.size.columns = used(column);
      product.right = {right.numbers_.data() + place_in(right.rows_, right_row, column), width_};
      product.result = {at(row, column), width_};
      product.start = {at(row, column), width_};
      multiply(product);
    }
  }

 private:
  [[nodiscard]] Index used(Index column) const { return std::min(kTileColumns, columns_ - column); }
  [[nodiscard]] Index place_in(Index rows, Index row, Index column) const {
    return (column / kTileColumns * rows + row) * width_;
  }
  double* at(Index row, Index column) { return numbers_.data() + place_in(rows_, row, column); }
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> tile(Index column) {
    return {at(0, column), rows_, used(column), Eigen::OuterStride<>(width_)};
  }

  Index rows_;
  Index columns_;
  Index width_;
  AlignedVector<double> numbers_;
};

// Walking across rows defeats the hardware's prefetching. So a block has as many pieces as rows,
// and the product for each piece fetches one row of the next block.
constexpr Index kBlockRows = 96;
constexpr Index kPieceColumns = 8;
constexpr Index kBlockColumns = kBlockRows * kPieceColumns;

// result = large' * right, from row `right_row` of that on.
void multiply_transposed(ConstView large, const Tiles& right, Index right_row, View result) {
  parallel_pieces(large.cols(), kBlockColumns, [&](Index column, Index columns) {
    Tiles sums(columns, result.cols());
    for (Index first = 0; first < large.rows(); first += kBlockRows) {
      for (Index piece = 0; piece < columns; piece += kPieceColumns) {
        const Index next = std::min(first + kBlockRows + piece / kPieceColumns, large.rows() - 1);
        sums.add({.size = {std::min(kPieceColumns, columns - piece),
                           std::min(kBlockRows, large.rows() - first)},
                  .left = {large.row(first).data() + column + piece, 1, large.outerStride()},
                  .wanted_next = large.row(next).data() + column},
                 piece, right, right_row + first);
      }
    }
    sums.move_to(result.middleRows(column, columns));
  });
}

}  // namespace

Matrix times(ConstView large, ConstView narrow) {
  constexpr Index kRows = 48;
  constexpr Index kDepth = 768;

  Matrix result(large.rows(), narrow.cols());
  const Tiles right(narrow);
  const Index step = round_up(ceil_div(2 * kNumbersInAPiece, large.cols() + 1), kRows);
  parallel_pieces(large.rows(), step, [&](Index first_row, Index count) {
    Tiles sums(kRows, narrow.cols());
    for (Index row = first_row; row < first_row + count; row += kRows) {
      const Index rows = std::min(kRows, large.rows() - row);
      for (Index first = 0; first < large.cols(); first += kDepth) {
        sums.add({.size = {rows, std::min(kDepth, large.cols() - first)},
                  .left = {large.row(row).data() + first, large.outerStride(), 1}},
                 0, right, first);
      }
      sums.move_to(result.middleRows(row, rows));
    }
  });
  count_operations(2 * real(large.size()) * real(narrow.cols()));
  return result;
}

// A result that is too small to keep threads busy is summed from bands of rows, in a fixed order.
Matrix transpose_times(ConstView large, ConstView narrow) {
  constexpr Index kLeastBandRows = 4 * kBlockRows;
  constexpr Index kMostNumbers = 1 << 19;  // in all the bands' results
  constexpr Index kMostBands = 32;
  const Index most =
      std::clamp<Index>(kMostNumbers / (large.cols() * narrow.cols() + 1), 1, kMostBands);
  const Index step = std::max(kLeastBandRows, round_up(ceil_div(large.rows(), most), kBlockRows));
  std::vector<Matrix> bands(std::max<Index>(ceil_div(large.rows(), step), 1));
  const Tiles right(narrow);
  parallel_for(std::ssize(bands), [&](Index i) {
    bands[i].resize(large.cols(), narrow.cols());
    multiply_transposed(large.middleRows(i * step, std::min(step, large.rows() - i * step)), right,
                        i * step, bands[i]);
  });
  parallel_rows(large.cols(), narrow.cols() * (std::ssize(bands) - 1), [&](Index row, Index rows) {
    for (const Matrix& band : std::span(bands).subspan(1)) {
      bands[0].middleRows(row, rows) += band.middleRows(row, rows);
    }
  });
  count_operations(2 * real(large.size()) * real(narrow.cols()));
  return std::move(bands[0]);
}

}  // namespace ddsweep
