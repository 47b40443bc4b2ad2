#pragma once

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// Writes the cosine and then the sine of each angle: twice `count` numbers.
void cosines_and_sines(const float* angles, Index count, float* waves);
void cosines_and_sines(const double* angles, Index count, double* waves);

}  // namespace ddsweep
