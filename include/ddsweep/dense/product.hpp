// The product of two blocks that fit in the cache, wherever they lie. BLAS would first copy both,
// and its rounding depends on their shapes; here an entry of the result depends only on its own row
// and column.
#pragma once

#include "ddsweep/dense/simd.hpp"

namespace ddsweep {

/// A row-major matrix whose rows may be read and written up to a whole number of vectors.
template <typename T>
struct Rows {
  T* data;
  Index stride;
};

/// A matrix that is read one entry at a time.
template <typename T>
struct Entries {
  const T* data;
  Index row_stride;
  Index column_stride;

  [[nodiscard]] Entries transposed() const { return {data, column_stride, row_stride}; }
};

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
  Rows<const T> start{result.data, result.stride};  ///< a stride of zero repeats one row
  T scale = 1;
  /// As many numbers as `left` has, in one piece, to fetch from memory meanwhile.
  const T* wanted_next = left.data;
};

void multiply(const Product<float>& product);
void multiply(const Product<double>& product);

}  // namespace ddsweep
