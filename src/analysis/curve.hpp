#pragma once

#include <functional>
#include <map>
#include <stdexcept>

#include "analysis/keys.hpp"
#include "ddsweep/analysis/claims.hpp"

namespace ddsweep {

/// A grid lacks what a claim needs. The message says what to add.
class NotTested : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A positive number for each seed. Dividing keeps the seeds that both sides have.
struct BySeed {
  std::map<Index, double> logs;

  friend BySeed operator/(const BySeed& top, const BySeed& bottom);
};

/// Seed by seed, over the seeds that all have.
BySeed geometric_mean(std::span<const BySeed> all);

Evidence weigh(std::string statistic, const BySeed& ratios, bool predicted_above, double bound = 1);

/// The measured records that differ only in width and seed.
class Curve {
 public:
  /// Starts with every record. Narrow it until only width and seed vary.
  explicit Curve(const Frame& frame);

  [[nodiscard]] Curve where(Name axis, double value) const;
  /// The same curve, for an axis that its model lacks.
  [[nodiscard]] Curve at_least_value(Name axis) const {
    return any_cell()[axis].is_used() ? where(axis, values(axis).front()) : *this;
  }
  /// Ascending, and never empty.
  [[nodiscard]] std::vector<double> values(Name axis) const;

  [[nodiscard]] const Frame& frame() const { return *frame_; }
  [[nodiscard]] const Cell& any_cell() const { return records_.front()->cell; }
  [[nodiscard]] double threshold() const { return (*records_.front())[kThreshold]; }
  /// "samples 3000, penalty 1e-08": the axes that do not vary.
  [[nodiscard]] std::string fixed_text() const;

  /// The widths that claims compare: near half the threshold, near the threshold, and the widest.
  [[nodiscard]] double below() const;
  [[nodiscard]] double at_threshold() const;
  [[nodiscard]] double beyond() const;

  /// `floor` is added first, for losses that may be zero.
  [[nodiscard]] BySeed at(double width, Name metric = kTestMse, double floor = 1e-300) const;
  /// The factor by which a metric changes as the width doubles, fitted from `least_width` on.
  [[nodiscard]] BySeed per_doubling(Name metric, double least_width) const;

 private:
  [[nodiscard]] double nearest_width(double target, double least, double most) const;

  const Frame* frame_;
  std::vector<const Record*> records_;
};

/// The cells that claims look at: the least label noise, and the most samples whose threshold the
/// widths reach.
Curve main_slice(const Frame& frame);

}  // namespace ddsweep
