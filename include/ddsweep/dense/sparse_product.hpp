// The product for a left factor with many zeros in no pattern, such as ReLU leaves.
#pragma once

#include "ddsweep/dense/product.hpp"

namespace ddsweep {

/// As `multiply`, for any size. One of the left factor's strides must be 1, and it is read up to a
/// vector past its end. Rounding depends on the product's size and on where its zeros are.
void multiply_sparse(const Product<float>& product);

/// The columns that it takes at a time, of so many.
Index sparse_panel(Index columns);

/// What passes back through result = left * right.
struct ProductGradients {
  ProductSize size;
  Rows<const float> left;
  Rows<const float> right;
  Rows<const float> at_result;  ///< zero in the rest of its last vector, as `right` is
  Rows<float> at_left;
  Rows<float> at_right;
};

/// Adds left' * at_result to `at_right`, and at_result * right' to `at_left` wherever `left` is not
/// zero. Both take one pass over the nonzeros, so `at_result` need have no zeros of its own.
void add_sparse_gradients(const ProductGradients& gradients);

/// Whether that is faster than two sparse products, for a result with so many columns.
bool fuses_gradients(Index columns);

}  // namespace ddsweep
