#pragma once

#include "ddsweep/core/random.hpp"
#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// A seed's first `count` training examples. A larger count starts with the same ones.
Examples draw_examples(const Dataset& data, Index seed, Index count);

/// The last of them, for measure.validation, which are so the same for any number of samples.
Examples draw_validation(const Dataset& data, Index seed, Index count);

/// The targets of those examples with noise. An example that is noisy at one level is noisy, in
/// the same way, at every higher level and for every count.
Targets with_label_noise(Targets targets, Index seed, double level,
                         Purpose purpose = Purpose::kNoisyLabels);

}  // namespace ddsweep
