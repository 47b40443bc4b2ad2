#pragma once

#include <cstdint>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

struct ErrorSums {
  double squared_error = 0;
  double misclassified = 0;
  double cross_entropy = 0;
  // In float32: the squared errors, weighted by the examples' Sensitivity.
  double per_weight = 0;
  double per_output = 0;
};

/// For each example, the variance of an output's rounding: per unit of the weights' squared norm,
/// and of the output's square.
struct Sensitivity {
  const double* per_weight = nullptr;
  const double* per_output = nullptr;
};

/// The outputs fit + radius * anchor_part for some examples, each output's values contiguous.
template <typename T>
struct Outputs {
  const T* fit;
  const T* anchor_part;
  double radius;
  Index stride;
  Sensitivity sensitivity;  ///< only for float32
};

/// The same examples' targets, laid out likewise, and their classes as numbers.
struct Truth {
  const double* targets;
  Index stride;
  const double* labels;
  Index examples;
  Index outputs;
};

/// Adds the examples' errors, in float64. Of equal outputs, the first names the class.
void add_errors(const Outputs<float>& outputs, const Truth& truth, ErrorSums& errors);
void add_errors(const Outputs<double>& outputs, const Truth& truth, ErrorSums& errors);

/// Adds the square of each value to its entry of `sums`, and returns the sum of the fourth powers.
float add_squares(const float* values, Index count, float* sums);

}  // namespace ddsweep
