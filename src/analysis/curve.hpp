#pragma once

#include <memory>
#include <stdexcept>

#include "analysis/evidence.hpp"
#include "analysis/keys.hpp"
#include "ddsweep/analysis/thresholds.hpp"

namespace ddsweep {

/// A grid lacks what a claim needs. The message says what to add.
class NotTested : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Stored points along one axis.
class Curve {
 public:
  /// Starts with every point of a frame that has some. Narrow it until only `along` varies.
  Curve(const Frame& frame, Name along);

  /// The value may be as it was asked for, or the number that that stands for.
  [[nodiscard]] Curve where(Name axis, Value value) const;
  /// The same curve, for an axis that its model lacks. Of a time or components, it takes the most.
  [[nodiscard]] Curve at_least_value(Name axis) const;
  /// With the least value of each key of [sweep] that is still open, but for the sizes.
  [[nodiscard]] Curve least_regularised() const;
  /// One for each value, as it was asked for.
  [[nodiscard]] std::map<Value, Curve> split(Name axis) const;
  /// Ascending, and never empty.
  [[nodiscard]] std::vector<double> values(Name axis) const;

  [[nodiscard]] const Frame& frame() const { return *frame_; }
  [[nodiscard]] Name along() const { return along_; }
  /// Ascending along the axis.
  [[nodiscard]] std::span<const Point> points() const { return points_; }
  [[nodiscard]] double place_of(Point point) const { return representative(point).number(along_); }
  [[nodiscard]] const Cell& any_cell() const { return representative(points_.front()).resolved; }
  /// "width 100", "samples 3000".
  [[nodiscard]] std::string place_text(double place) const;
  /// "NAME: samples 3000, penalty 1e-08", with the axes that do not vary.
  [[nodiscard]] std::string source_text(const std::string& name) const;

  [[nodiscard]] Threshold threshold() const;
  /// Its place, for a claim about it.
  [[nodiscard]] double reached_threshold() const;
  /// The places that claims compare: at about half the threshold's capacity, at the threshold, and
  /// the furthest past it.
  [[nodiscard]] double below(double threshold) const;
  [[nodiscard]] double near(double threshold) const;
  [[nodiscard]] double beyond(double threshold) const;

  /// The main metric, below which differences are rounding.
  [[nodiscard]] double floor() const;
  [[nodiscard]] Name metric() const { return metric_; }
  [[nodiscard]] BySeed at(double place) const { return at(place, metric_, floor()); }
  [[nodiscard]] BySeed at(double place, Name metric, double floor) const;
  /// The factor by which a metric changes as the axis doubles, fitted from `least` on.
  [[nodiscard]] BySeed per_doubling(Name metric, double least, double floor) const;

 private:
  /// The place whose capacity, in units of the threshold's, is nearest `target` within two bounds.
  [[nodiscard]] double nearest(double threshold, double target, double least, double most) const;
  [[nodiscard]] bool rises_in_capacity() const;

  const Frame* frame_;
  Name along_;
  Name metric_;
  std::vector<Point> points_;
  std::shared_ptr<const Thresholds> thresholds_;
};

/// The cells that claims and findings look at, along each of width, samples and epoch that varies.
/// They have the least label noise and, of the other two, the largest that crosses the threshold.
std::vector<Curve> main_slices(const Experiment& experiment);

/// The width's axis, or the one that sets a width which was only asked for as `all`. For a model
/// with no width, it is the one that has the most numbers.
Name size_axis(const Frame& frame);

}  // namespace ddsweep
