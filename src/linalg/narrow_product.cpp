#include "ddsweep/linalg/narrow_product.hpp"

#include <algorithm>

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
  void add(Product<double> product, Index row, Tiles& right, Index right_row) {
    for (Index column = 0; column < columns_; column += kTileColumns) {
      product.size.columns = used(column);
      product.right = {right.at(right_row, column), width_};
      product.result = {at(row, column), width_};
      product.start = {at(row, column), width_};
      multiply(product);
    }
  }

 private:
  [[nodiscard]] Index used(Index column) const { return std::min(kTileColumns, columns_ - column); }
  double* at(Index row, Index column) {
    return numbers_.data() + (column / kTileColumns * rows_ + row) * width_;
  }
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> tile(Index column) {
    return {at(0, column), rows_, used(column), Eigen::OuterStride<>(width_)};
  }

  Index rows_;
  Index columns_;
  Index width_;
  AlignedVector<double> numbers_;
};

}  // namespace

Matrix times(ConstView large, ConstView narrow) {
  constexpr Index kRows = 48;
  constexpr Index kDepth = 768;
  Matrix result(large.rows(), narrow.cols());
  Tiles right(narrow);
  Tiles sums(kRows, narrow.cols());
  for (Index row = 0; row < large.rows(); row += kRows) {
    const Index rows = std::min(kRows, large.rows() - row);
    for (Index first = 0; first < large.cols(); first += kDepth) {
      sums.add({.size = {rows, std::min(kDepth, large.cols() - first)},
                .left = {large.row(row).data() + first, large.outerStride(), 1}},
               0, right, first);
    }
    sums.move_to(result.middleRows(row, rows));
  }
  return result;
}

// Walking across rows defeats the hardware's prefetching. So a block has as many pieces as rows,
// and the product for each piece fetches one row of the next block.
Matrix transpose_times(ConstView large, ConstView narrow) {
  constexpr Index kDepth = 96;
  constexpr Index kPiece = 8;
  constexpr Index kColumns = kDepth * kPiece;
  Matrix result(large.cols(), narrow.cols());
  Tiles right(narrow);
  Tiles sums(std::min(kColumns, large.cols()), narrow.cols());
  for (Index column = 0; column < large.cols(); column += kColumns) {
    const Index columns = std::min(kColumns, large.cols() - column);
    for (Index first = 0; first < large.rows(); first += kDepth) {
      for (Index piece = 0; piece < columns; piece += kPiece) {
        const Index next = std::min(first + kDepth + piece / kPiece, large.rows() - 1);
        sums.add(
            {.size = {std::min(kPiece, columns - piece), std::min(kDepth, large.rows() - first)},
             .left = {large.row(first).data() + column + piece, 1, large.outerStride()},
             .wanted_next = large.row(next).data() + column},
            piece, right, first);
      }
    }
    sums.move_to(result.middleRows(column, columns));
  }
  return result;
}

}  // namespace ddsweep
