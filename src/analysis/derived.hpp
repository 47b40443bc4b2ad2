// Measures that follow from what is stored. Each is added only where it applies.
#pragma once

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

/// The expected test loss, its bias and its variance, for least squares on Gaussian data.
void add_exact_risk(Frame& frame);

/// The split of the loss over seeds, on the test examples whose predictions were kept.
void add_bias_and_variance(Frame& frame);

}  // namespace ddsweep
