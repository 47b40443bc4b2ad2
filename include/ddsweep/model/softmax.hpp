#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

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
