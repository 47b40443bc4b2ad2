#include "analysis/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

BySeed operator/(const BySeed& top, const BySeed& bottom) {
  BySeed ratios;
  for (const auto& [seed, log] : top.logs) {
    if (bottom.logs.contains(seed)) ratios.logs[seed] = log - bottom.logs.at(seed);
  }
  return ratios;
}

BySeed geometric_mean(std::span<const BySeed> all) {
  BySeed mean;
  for (const auto& entry : all.front().logs) {
    const Index seed = entry.first;
    if (!std::ranges::all_of(all, [&](const BySeed& one) { return one.logs.contains(seed); })) {
      continue;
    }
    for (const BySeed& one : all) mean.logs[seed] += one.logs.at(seed) / real(std::ssize(all));
  }
  return mean;
}

Evidence weigh(std::string statistic, const BySeed& ratios, bool predicted_above, double bound) {
  std::vector<double> logs;
  for (const auto& [seed, log] : ratios.logs) logs.push_back(log);
  const Statistics summary = summarise(logs);
  const double margin = margin_of_mean(summary);
  Evidence evidence{std::move(statistic),
                    predicted_above,
                    bound,
                    std::exp(summary.mean),
                    std::exp(summary.mean - margin),
                    std::exp(summary.mean + margin),
                    summary.count};
  if (evidence.low > bound || evidence.high < bound) {
    evidence.verdict =
        (evidence.low > bound) == predicted_above ? Verdict::kSupported : Verdict::kContradicted;
  }
  return evidence;
}

Curve::Curve(const Frame& frame) : frame_(&frame) {
  for (const Record& record : frame.records) {
    if (record.measured()) records_.push_back(&record);
  }
  if (records_.empty()) throw NotTested("no cell has been computed yet");
}

Curve Curve::where(Name axis, double value) const {
  Curve narrowed = *this;
  std::erase_if(narrowed.records_,
                [&](const Record* record) { return record->number(axis) != value; });
  if (narrowed.records_.empty()) {
    throw NotTested(
        fmt::format("add {} = {}", frame_->axis(axis).name(), frame_->axis(axis).text(value)));
  }
  return narrowed;
}

std::vector<double> Curve::values(Name axis) const {
  std::set<double> found;
  for (const Record* record : records_) found.insert(found.end(), record->number(axis));
  return {found.begin(), found.end()};
}

std::string Curve::fixed_text() const {
  std::vector<std::string> parts;
  for (const Name key : frame_->dimensions) {
    const Value value = any_cell()[key];
    const auto differs = [&](const Record* record) { return record->cell[key] != value; };
    if (key == kWidth || key == kSeed || !value.is_used() ||
        std::ranges::any_of(records_, differs)) {
      continue;
    }
    parts.push_back(fmt::format("{} {}", frame_->axis(key).name(), frame_->axis(key).text(value)));
  }
  return join(parts);
}

double Curve::nearest_width(double target, double least, double most) const {
  std::vector<double> widths = values(kWidth);
  std::erase_if(widths, [&](double width) { return width < least || width > most; });
  if (widths.empty()) throw NotTested(fmt::format("add a width near {:.0f}", std::ceil(target)));
  return std::ranges::min(widths, {},
                          [&](double width) { return std::abs(std::log(width / target)); });
}

double Curve::below() const { return nearest_width(threshold() / 2, 0, 0.7 * threshold()); }

double Curve::at_threshold() const {
  return nearest_width(threshold(), threshold() / 1.15, 1.15 * threshold());
}

double Curve::beyond() const {
  return nearest_width(std::max(values(kWidth).back(), 4 * threshold()), 1.5 * threshold(),
                       kInfinity);
}

BySeed Curve::at(double width, Name metric, double floor) const {
  BySeed values;
  for (const Record* record : where(kWidth, width).records_) {
    values.logs[record->cell.seed()] = std::log(record->values[metric] + floor);
  }
  return values;
}

BySeed Curve::per_doubling(Name metric, double least_width) const {
  std::map<Index, std::pair<std::vector<double>, std::vector<double>>> lines;
  for (const Record* record : records_) {
    if (real(record->cell.width()) < least_width) continue;
    auto& [x, y] = lines[record->cell.seed()];
    x.push_back(std::log2(real(record->cell.width())));
    y.push_back(std::log(record->values[metric]));
  }
  BySeed factors;
  for (const auto& [seed, line] : lines) {
    if (line.first.size() > 1) factors.logs[seed] = slope(line.first, line.second);
  }
  if (factors.logs.empty()) {
    throw NotTested(fmt::format("add two or more widths from {} on", least_width));
  }
  return factors;
}

Curve main_slice(const Frame& frame) {
  const Curve all = Curve(frame).at_least_value(kLabelNoise);
  std::vector<double> samples = all.values(kSamples);
  while (true) {
    Curve slice = all.where(kSamples, samples.back());
    samples.pop_back();
    if (samples.empty() || slice.values(kWidth).back() >= 1.5 * slice.threshold()) {
      return slice;
    }
  }
}

}  // namespace ddsweep
