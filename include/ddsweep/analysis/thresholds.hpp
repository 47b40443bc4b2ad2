// Where a model interpolates. Counting parameters says where it could, but dependent features,
// repeated examples or short training move that place or remove it.
#pragma once

#include <map>

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

/// Places along one axis, which are NaN if it has none.
struct Threshold {
  double nominal = kNotMeasured;  ///< where there are as many parameters as training targets
  double place = kNotMeasured;    ///< that, unless the training loss shows it to be elsewhere
  bool is_reached = false;        ///< whether the model interpolates there, or not far from it
  bool is_by_error = false;       ///< under cross-entropy, it is where the training error vanishes
};

/// The threshold of each curve along an axis. Curves that differ only in penalty, time, components,
/// radius or epoch share that of the least regularised.
class Thresholds {
 public:
  Thresholds(const Frame& frame, std::span<const Point> points, Name along);

  [[nodiscard]] Threshold of(const Record& record) const;

 private:
  [[nodiscard]] Cell curve_of(const Cell& setting, const Cell& cell) const;

  std::vector<Name> ignored_;
  bool ignores_width_;
  std::map<Cell, Threshold> thresholds_;
};

/// The width over the nominal threshold's, which rises with the width and falls with the samples.
/// It is 1 for a model that has no threshold.
double capacity_of(Point point);

/// What a large loss is for some points of one data set, so that no judgement depends on units.
double loss_scale(const Frame& frame, std::span<const Point> points);

/// A training loss under this share of that counts as a fit.
inline constexpr double kFittedShare = 0.01;

/// Whether the median seed fits its training examples. `scale` is the curve's loss_scale.
bool interpolates(Point point, double scale);

}  // namespace ddsweep
