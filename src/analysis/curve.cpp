#include "analysis/curve.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr double kShort = 0.7;  // capacities that are clearly off the threshold
constexpr double kNear = 1.15;
constexpr double kBeyond = 1.5;

// Histories have no axis of their own until they are expanded.
Curve at_the_end(const Curve& curve) {
  if (curve.along() == kMoment || !curve.frame().has_axis_named(*kMoment)) return curve;
  return curve.where(kMoment, curve.values(kMoment).back());
}

// Of the values of `axis`, the largest whose cells reach furthest to both sides of the threshold.
Curve crossing(const Curve& all, Name axis) {
  const Name along = is_size(all.along()) ? all.frame().dimensions.front() : all.along();
  if (axis == along || all.frame().are_zipped(axis, along) ||
      !(is_size(axis) || axis == kSamples)) {
    return all;
  }
  const std::map<Value, Curve> curves = all.split(axis);
  const auto merit = [](const auto& entry) {
    const auto [least, most] = std::ranges::minmax(entry.second.points(), {}, capacity_of);
    const Record& record = representative(entry.second.points().back());
    const bool varies = entry.second.along() != kMoment;
    return std::tuple(
        varies ? std::min(capacity_of(most), kBeyond) * std::min(1 / capacity_of(least), 1 / kShort)
               : 0,
        record.number(kSamples), record.number(kWidth));
  };
  return std::ranges::max_element(curves, {}, merit)->second;
}

Curve main_slice(const Frame& frame, Name along) {
  const Curve all = at_the_end(Curve(frame, along).at_least_value(kLabelNoise));
  return crossing(crossing(all, kSamples), frame.dimensions.front());
}

}  // namespace

Curve::Curve(const Frame& frame, Name along)
    : frame_(&frame),
      along_(along),
      metric_(frame.main_metric()),
      points_(frame.points()),
      thresholds_(std::make_shared<Thresholds>(frame, points_, along)) {
  std::erase_if(points_, [](Point point) { return representative(point).missing; });
  // An infinite width is no place on a curve of widths.
  const auto is_limit = [](Point point) { return representative(point).resolved.is_infinite(); };
  if (!std::ranges::all_of(points_, is_limit)) std::erase_if(points_, is_limit);
  std::ranges::stable_sort(points_, {}, [&](Point point) { return place_of(point); });
}

Curve Curve::where(Name axis, Value value) const {
  Curve narrowed = *this;
  std::erase_if(narrowed.points_, [&](Point point) {
    const Record& record = representative(point);
    return record.at(axis) != value && record.number(axis) != value.number();
  });
  if (narrowed.points_.empty()) {
    throw NotTested(
        fmt::format("add {} = {}", frame_->axis(axis).name(), frame_->axis(axis).text(value)));
  }
  return narrowed;
}

Curve Curve::at_least_value(Name axis) const {
  if (axis == along_ || frame_->are_zipped(axis, along_) || !any_cell()[axis].is_used()) {
    return *this;
  }
  const auto value_of = [&](Point point) { return representative(point).resolved[axis]; };
  const bool frees = axis == paper::kTime || axis == paper::kComponents;
  const auto [least, most] = std::ranges::minmax(points_, {}, value_of);
  return where(axis, representative(frees ? most : least).at(axis));
}

Curve Curve::least_regularised() const {
  Curve curve = *this;
  for (const Name axis : frame_->dimensions) {
    if (!is_size(axis) && axis != kSamples && axis != kSeed) curve = curve.at_least_value(axis);
  }
  put_in_order(curve.points_, [&](const Record& record) { return record.number(along_); });
  return curve;
}

std::map<Value, Curve> Curve::split(Name axis) const {
  Curve blank = *this;
  blank.points_ = {};
  std::map<Value, Curve> curves;
  for (const Point point : points_) {
    curves.try_emplace(representative(point).at(axis), blank)
        .first->second.points_.push_back(point);
  }
  return curves;
}

std::vector<double> Curve::values(Name axis) const {
  std::set<double> found;
  for (const Point point : points_) found.insert(found.end(), representative(point).number(axis));
  return {found.begin(), found.end()};
}

std::string Curve::place_text(double place) const {
  return fmt::format("{} {:.9g}", frame_->axis(along_).name(), place);
}

std::string Curve::source_text(const std::string& name) const {
  std::vector<std::string> parts;
  const Record& first = representative(points_.front());
  for (const Name key : frame_->dimensions) {
    const auto is_fixed = [&](const auto& value_of) {
      return std::ranges::all_of(
          points_, [&](Point point) { return value_of(representative(point)) == value_of(first); });
    };
    const auto number = [&](const Record& record) { return record.number(key); };
    const auto asked = [&](const Record& record) { return record.at(key); };
    const Value value = is_fixed(number) ? number(first) : is_fixed(asked) ? asked(first) : Value();
    if (key == along_ || (is_size(key) && is_size(along_)) || key == kSeed || !value.is_used()) {
      continue;
    }
    parts.push_back(fmt::format("{} {}", frame_->axis(key).name(), frame_->axis(key).text(value)));
  }
  return parts.empty() ? name : name + ": " + join(parts);
}

Threshold Curve::threshold() const { return thresholds_->of(representative(points_.front())); }

double Curve::reached_threshold() const {
  const auto [nominal, place, is_reached, is_by_error] = threshold();
  if (std::isnan(is_by_error ? place : nominal)) {
    throw NotTested(fmt::format("add values of {} on both sides of the threshold",
                                frame_->axis(along_).name()));
  }
  if (std::isnan(place)) {
    throw NotTested("the model interpolates in every cell; add cells with less capacity");
  }
  if (is_reached) return place;
  static_cast<void>(beyond(nominal));  // if the grid ends too soon, that is the cause to name
  throw NotTested("the model never interpolates at or near its nominal threshold");
}

bool Curve::rises_in_capacity() const {
  return is_size(along_) || capacity_of(points_.back()) > capacity_of(points_.front());
}

double Curve::nearest(double threshold, double target, double least, double most) const {
  const double power = rises_in_capacity() ? 1 : -1;
  const auto capacity = [&](double place) { return std::pow(place / threshold, power); };
  std::vector<double> places = values(along_);
  std::erase_if(places,
                [&](double place) { return capacity(place) < least || capacity(place) > most; });
  if (places.empty()) {
    throw NotTested(fmt::format("add {} near {:.0f}",
                                along_ == kWidth ? "a width" : frame_->axis(along_).name(),
                                std::ceil(threshold * std::pow(std::min(target, 4.0), power))));
  }
  return std::ranges::min(
      places, {}, [&](double place) { return std::abs(std::log(capacity(place) / target)); });
}

double Curve::below(double threshold) const { return nearest(threshold, 0.5, 0, kShort); }

double Curve::near(double threshold) const { return nearest(threshold, 1, 1 / kNear, kNear); }

double Curve::beyond(double threshold) const {
  return nearest(threshold, 1e12, kBeyond, kInfinity);
}

double Curve::floor() const {
  constexpr double kNearZero = 1e-6;
  if (metric_ != kTestMse && metric_ != kTestError) return 1e-300;
  return kNearZero * (metric_ == kTestMse ? std::max(loss_scale(*frame_, points_), 1e-290) : 1);
}

BySeed Curve::at(double place, Name metric, double floor) const {
  BySeed values;
  const Point point = where(along_, place).points_.front();
  for (const Record& record : point) {
    if (values.leaves_out(record) || std::isnan(record[metric])) continue;
    values.logs[record.cell.seed()] = std::log(std::max(record[metric], floor));
  }
  return values;
}

BySeed Curve::per_doubling(Name metric, double least, double floor) const {
  if (std::ranges::count_if(values(along_), [&](double place) { return place >= least; }) < 2) {
    throw NotTested(fmt::format("add two or more cells from {} on", place_text(least)));
  }
  BySeed factors;
  std::map<Index, std::pair<std::vector<double>, std::vector<double>>> lines;
  for (const Point point : points_) {
    for (const Record& record : place_of(point) < least ? Point() : point) {
      if (factors.leaves_out(record)) continue;
      auto& [x, y] = lines[record.cell.seed()];
      x.push_back(std::log2(place_of(point)));
      y.push_back(std::log(std::max(record[metric], floor)));
    }
  }
  for (const auto& [seed, line] : lines) {
    const bool is_whole = !factors.failed.contains(seed) && !factors.caveats.contains(seed);
    if (is_whole && line.first.front() < line.first.back()) {
      factors.logs[seed] = slope(line.first, line.second);
    }
  }
  return factors;
}

Name size_axis(const Frame& frame) {
  if (!is_size(frame.dimensions.front())) {
    const auto merit = [&](Name key) {
      const bool is_amount = frame.axis(key).is_number() && key != kSeed && key != kMoment;
      return is_amount ? frame.values_of(key).size() : 0;
    };
    return std::ranges::max(frame.dimensions, {}, merit);
  }
  const auto is_all = [](const Record& record) { return record.cell[kWidth].is("all"); };
  return std::ranges::count(frame.dimensions, kDimension) > 0 &&
                 std::ranges::all_of(frame.records, is_all)
             ? kDimension
             : kWidth;
}

std::vector<Curve> main_slices(const Experiment& experiment) {
  const Frame& frame = experiment.frame;
  if (std::ranges::all_of(frame.records, &Record::missing)) return {};
  const auto length = [](const Curve& curve) { return curve.values(curve.along()).size(); };
  if (!frame.axis(size_axis(frame)).is_number() || size_axis(frame) == kSeed) return {};
  std::vector<Curve> slices{main_slice(frame, size_axis(frame))};
  // Beside a curve of widths, a few sample counts are there to be compared, and a ratio follows
  // them.
  const bool has_widths = length(slices[0]) >= 3;
  const bool follows =
      frame.dimensions.front() == kRatio || frame.are_zipped(kSamples, slices[0].along());
  if (slices[0].along() != kSamples && frame.values_of(kSamples).size() >= (has_widths ? 5 : 3) &&
      !(has_widths && follows)) {
    slices.push_back(main_slice(frame, kSamples));
  }
  if (const Frame& history = experiment.history ? *experiment.history : frame;
      slices[0].along() != kMoment && history.has_axis_named(*kMoment) &&
      history.values_of(kMoment).size() >= 3) {
    slices.push_back(main_slice(history, kMoment));
  }
  if (!has_widths && slices.size() > 1) slices.erase(slices.begin());
  return slices;
}

}  // namespace ddsweep
