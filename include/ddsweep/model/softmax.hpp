#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// Of equal outputs, the first names the class.
inline bool is_misclassified(std::span<const double> outputs, Index label) {
  return std::ranges::max_element(outputs) - outputs.begin() != label;
}

/// Replaces one example's logits with their softmax, and returns its cross-entropy. That keeps its
/// digits however near zero it is.
inline double to_probabilities(std::span<double> logits, Index label) {
  const auto top = std::ranges::max_element(logits);
  const double most = *top;
  const double shortfall = most - logits[label];
  double others = 0;
  for (double& logit : logits) {
    logit = std::exp(logit - most);
    if (&logit != &*top) others += logit;
  }
  for (double& power : logits) power /= 1 + others;
  return shortfall + std::log1p(others);
}

}  // namespace ddsweep
