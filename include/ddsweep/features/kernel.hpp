// The kernel E[f(x) f(x')] of a map's random features, which is their limit at infinite width.
#pragma once

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

inline bool has_kernel(std::string_view features) {
  return features == "relu" || features == "fourier" || features == "linear";
}

/// Replaces the products of one example with others by their kernel, given all their squared norms.
void apply_kernel(const FeatureSettings& settings, Index inputs, double square,
                  std::span<const double> other_squares, std::span<double> products);

/// Feature j is the kernel with training example j, behind the bias column if there is one. The
/// examples must outlive it.
std::unique_ptr<FeatureMap> make_kernel_features(const FeatureSettings& settings,
                                                 const Inputs& train);

}  // namespace ddsweep
