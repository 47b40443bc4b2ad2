#pragma once

#include <cstdint>

#include "ddsweep/core/index.hpp"

namespace ddsweep::ridge {

struct Tally {
  double squared_error = 0;
  double misclassified = 0;
};

/// The outputs fit + radius * pull for some examples, each output's values contiguous.
template <typename T>
struct Outputs {
  const T* fit;
  const T* pull;
  double radius;
  Index stride;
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
void add_errors(const Outputs<float>& outputs, const Truth& truth, Tally& tally);
void add_errors(const Outputs<double>& outputs, const Truth& truth, Tally& tally);

}  // namespace ddsweep::ridge
