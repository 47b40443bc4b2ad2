#pragma once

#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// A seed's first `count` training examples. A larger count starts with the same ones.
Examples draw_examples(const Dataset& data, Index seed, Index count);

/// The targets of those examples with noise. An example that is noisy at one level is noisy, in
/// the same way, at every higher level and for every count.
Targets with_label_noise(Targets targets, Index seed, double level);

}  // namespace ddsweep
