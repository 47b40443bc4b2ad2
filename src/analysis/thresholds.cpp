#include "ddsweep/analysis/thresholds.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/keys.hpp"
#include "ddsweep/analysis/statistics.hpp"

namespace ddsweep {
namespace {

constexpr double kSlack = 1.05;  // a measured threshold this near the nominal one confirms it
constexpr double kFarCapacity = 3;

bool has_small_penalty(Point point) {
  return paper::scaled_penalty(representative(point).resolved) <= paper::kSmallPenalty;
}

bool has_cross_entropy(Point point) {
  return std::ranges::any_of(
      point, [](const Record& record) { return std::isfinite(record[kTrainCrossEntropy]); });
}

// The points ascend in capacity.
double nominal_place(const Frame& frame, std::span<const Point> points, Name along) {
  const auto is_constant = [&](Name column) {
    return std::ranges::all_of(points, [&](Point point) {
      return representative(point)[column] == representative(points[0])[column];
    });
  };
  const Record& first = representative(points[0]);
  if (std::isnan(first[kThreshold])) return kNotMeasured;
  if (along == kRatio) return 1;
  if (along == kWidth && is_constant(kThreshold)) return first[kThreshold];
  if (along == kSamples && is_constant(kParameters)) {
    return first[kParameters] / real(frame.headers[first.origin].shape.outputs);
  }
  const auto above = std::ranges::lower_bound(points, 1.0, {}, capacity_of);
  if (above == points.begin() || above == points.end()) return kNotMeasured;
  return std::lerp(representative(above[-1]).number(along), representative(above[0]).number(along),
                   (1 - capacity_of(above[-1])) / (capacity_of(above[0]) - capacity_of(above[-1])));
}

Threshold threshold_of(const Frame& frame, std::vector<Point> points, Name along) {
  std::ranges::stable_sort(points, {}, capacity_of);
  const double nominal = nominal_place(frame, points, along);
  const bool by_error =
      std::ranges::any_of(points, has_cross_entropy) && (is_size(along) || along == kSamples);
  if (std::isnan(nominal) && !by_error) return {};
  const double scale = loss_scale(frame, points);
  const auto first =
      std::ranges::find_if(points, [&](Point point) { return interpolates(point, scale); });
  if (by_error) {
    const bool is_seen = first != points.begin() && first != points.end();
    const double place = is_seen ? representative(*first).number(along) : kNotMeasured;
    return {nominal, place, first != points.end(), true};
  }
  if (first == points.end()) {
    const auto is_unknown = [](Point point) {
      return summarise(point, kTrainMse).count + summarise(point, kTrainError).count == 0;
    };
    return {nominal, nominal, std::ranges::all_of(points, is_unknown)};
  }
  // Only an exact fit has a sharp edge: a trained model's loss fades as it widens.
  if (!representative(*first).resolved[paper::kPenalty].is_used()) {
    return {nominal, nominal, first == points.begin() || capacity_of(first[-1]) < kFarCapacity};
  }
  const bool is_before = kSlack * capacity_of(*first) < 1;
  const bool is_after = first != points.begin() && capacity_of(first[-1]) > kSlack;
  if (!has_small_penalty(*first) || (!is_before && !is_after)) return {nominal, nominal, true};
  return {nominal, first == points.begin() ? kNotMeasured : representative(*first).number(along),
          true};
}

}  // namespace

double capacity_of(Point point) {
  const Record& record = representative(point);
  const double capacity = record.number(kWidth) / record[kThreshold];
  return std::isnan(capacity) ? 1 : capacity;
}

// Files before format 3 do not know the variance, but narrow models come near it.
double loss_scale(const Frame& frame, std::span<const Point> points) {
  if (const double known = frame.headers[points[0][0].origin].target_variance; known > 0) {
    return known;
  }
  double least_test = kInfinity;
  double most_training = 0;
  for (const Point point : points) {
    least_test = std::fmin(least_test, summarise(point, kTestMse).median);
    const double training = summarise(point, kTrainMse).median;
    if (std::isfinite(training)) most_training = std::max(most_training, training);
  }
  return std::max(most_training, std::isfinite(least_test) ? least_test : 0);
}

// With a penalty λ, a direction whose squared singular value is s leaves the share λ² / (s + λ)² of
// its target in the summed error, and adds λs / (s + λ)² to λ|w|². So the error is the smaller of
// the two once directions with s < λ no longer count, and near a threshold they cross at it.
bool interpolates(Point point, double scale) {
  constexpr double kExactShare = 1e-12;
  if (has_cross_entropy(point)) return summarise(point, kTrainError).median == 0;
  const Record& record = representative(point);
  const double loss = summarise(point, kTrainMse).median;
  if (!record.resolved[paper::kPenalty].is_used()) {
    return loss <= kFittedShare * scale || summarise(point, kTrainError).median == 0;
  }
  if (!(loss <= kFittedShare * scale)) return false;
  if (!has_small_penalty(point) || loss <= kExactShare * scale) return true;
  return record.number(kSamples) * loss <=
         paper::scaled_penalty(record.resolved) * std::pow(summarise(point, kWeightNorm).median, 2);
}

Thresholds::Thresholds(const Frame& frame, std::span<const Point> points, Name along)
    : ignored_{along, paper::kPenalty, paper::kRadius, paper::kTime, paper::kComponents} {
  const Name asked = is_size(along) ? frame.dimensions.front() : along;
  for (const Name other : frame.dimensions) {
    if (other != asked && frame.are_zipped(asked, other)) ignored_.push_back(other);
  }
  ignores_width_ = std::ranges::any_of(ignored_, is_size);
  if (ignores_width_) ignored_.insert(ignored_.end(), {kWidth, kRatio});

  auto setting_of = once_per_setting([&](const Cell& cell) { return cell.without(ignored_); });
  const auto restraint = [](Point point) {
    const Cell& cell = point[0].cell;
    return std::tuple(cell[paper::kPenalty], Value(-cell[paper::kTime].number()),
                      Value(-cell[paper::kComponents].number()), cell[paper::kRadius]);
  };
  std::map<Cell, std::vector<Point>> curves;
  for (const Point point : points) {
    if (representative(point).missing || representative(point).resolved.is_infinite()) continue;
    std::vector<Point>& curve = curves[curve_of(setting_of(point[0].cell), point[0].cell)];
    if (!curve.empty() && restraint(point) < restraint(curve[0])) curve.clear();
    if (curve.empty() || restraint(point) == restraint(curve[0])) curve.push_back(point);
  }
  for (auto& [cell, curve] : curves) {
    thresholds_[cell] = threshold_of(frame, std::move(curve), along);
  }
}

Cell Thresholds::curve_of(const Cell& setting, const Cell& cell) const {
  return setting.at(ignores_width_ ? 0 : cell.width(), 0);
}

Threshold Thresholds::of(const Record& record) const {
  const auto found = thresholds_.find(curve_of(record.cell.without(ignored_), record.cell));
  return found == thresholds_.end() ? Threshold{} : found->second;
}

}  // namespace ddsweep
