#pragma once

#include "analysis/curve.hpp"

namespace ddsweep {

/// The point that stands highest above the lowest ground on both of its sides.
struct Peak {
  Point before;
  Point top;
  Point after;
};

/// Whether the curve's figure draws means, and not medians.
bool has_means(const Frame& frame);

/// On the line that the figure draws. Nothing for a ripple of less than 5%, or one whose band
/// reaches down to the ground beside it.
std::optional<Peak> find_peak(const Curve& curve);

/// Each seed's rise to the peak and fall from it. Noise has peaks too, so a seed is measured at
/// places that only other seeds have chosen.
std::vector<Evidence> weigh_peak(const Curve& curve, const Peak& peak);

}  // namespace ddsweep
