// The product of two blocks that fit in the cache, wherever they lie. BLAS would first copy both,
// and its rounding depends on their shapes; here an entry of the result depends only on its own row
// and column.
#pragma once

#include "ddsweep/dense/simd.hpp"

namespace ddsweep {

/// A row-major matrix whose rows may be read and written up to a whole number of vectors.
template <typename T>
struct Rows {
  T* data = nullptr;
  Index stride = 0;

  [[nodiscard]] Rows from(Index row, Index column) const {
    return {data + row * stride + column, stride};
  }
  // NOLINTNEXTLINE(google-explicit-constructor): as a pointer does
  operator Rows<const T>() const { return {data, stride}; }
};

/// A matrix that is read one entry at a time.
template <typename T>
struct Entries {
  const T* data;
  Index row_stride;
  Index column_stride;

  [[nodiscard]] Entries transposed() const { return {data, column_stride, row_stride}; }
  [[nodiscard]] Entries from(Index row, Index column) const {
    return {data + row * row_stride + column * column_stride, row_stride, column_stride};
  }
};

template <typename T>
Entries<std::remove_const_t<T>> entries_of(Rows<T> rows) {
  return {rows.data, rows.stride, 1};
}

struct ProductSize {
  Index rows;
  Index depth;
  Index columns;
};

/// result = start + scale * left * right
template <typename T>
struct Product {
  ProductSize size;
  Entries<T> left;
  Rows<const T> right;
  Rows<T> result;
  Rows<const T> start = result;  ///< a stride of zero repeats one row, and no data stands for zeros
  T scale = 1;
  /// As many numbers as `left` has, in one piece, to fetch from memory meanwhile.
  const T* wanted_next = left.data;

  /// The block at an offset. It adds to the result of those that come before it in depth.
  [[nodiscard]] Product part(ProductSize offset, ProductSize block) const {
    const Rows<const T> base = offset.depth == 0 ? start : result;
    return {block,
            left.from(offset.rows, offset.depth),
            right.from(offset.depth, offset.columns),
            result.from(offset.rows, offset.columns),
            base.data == nullptr ? base : base.from(offset.rows, offset.columns),
            scale};
  }
};

void multiply(const Product<float>& product);
void multiply(const Product<double>& product);

/// Of so many rows and columns of `from`. The rest of the last vector in each row of `to` is
/// zeroed.
void transpose(Rows<const float> from, Index rows, Index columns, Rows<float> to);

}  // namespace ddsweep
