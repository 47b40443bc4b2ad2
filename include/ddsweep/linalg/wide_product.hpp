#pragma once

#include "ddsweep/core/matrix.hpp"
#include "ddsweep/core/parallel.hpp"

namespace ddsweep {

/// result += scale * left * right, through BLAS, a block for each thread. The operands are
/// matrices, or blocks or transposes of them. BLAS rounds by a block's shape, so the blocks are
/// fixed.
void add_wide_product(auto&& result, const auto& left, const auto& right, double scale = 1) {
  constexpr Index kSide = 512;
  parallel_pieces(result.rows(), kSide, [&](Index row, Index rows) {
    parallel_pieces(result.cols(), kSide, [&](Index column, Index columns) {
      result.block(row, column, rows, columns).noalias() +=
          scale * left.middleRows(row, rows) * right.middleCols(column, columns);
    });
  });
  count_operations(2 * real(result.size()) * real(left.cols()));
}

template <typename Result = Matrix>
Result wide_product(const auto& left, const auto& right) {
  Result result = Result::Zero(left.rows(), right.cols());
  add_wide_product(result, left, right);
  return result;
}

/// to = from, a few rows for each thread.
void copy_rows(const auto& from, View to) {
  constexpr Index kLeastRows = 16;  // so that a transpose reads whole cache lines
  parallel_rows(
      to.rows(), std::min<Index>(to.cols(), kNumbersInAPiece / kLeastRows),
      [&](Index row, Index rows) { to.middleRows(row, rows) = from.middleRows(row, rows); });
}

Matrix copy_of(const auto& source) {
  Matrix copy = large_matrix(source.rows(), source.cols());
  copy_rows(source, copy);
  return copy;
}

}  // namespace ddsweep
