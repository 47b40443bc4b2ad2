#include "ddsweep/analysis/findings.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/peak.hpp"
#include "ddsweep/analysis/statistics.hpp"

namespace ddsweep {
namespace {

double norm_correlation(const Frame& frame, bool past_threshold) {
  std::vector<double> norms;
  std::vector<double> losses;
  for (const Record& record : frame.records) {
    if (!record.measured() || (past_threshold && record.number(kWidth) < record[kThreshold])) {
      continue;
    }
    if (std::isnan(record[kWeightNorm] + record[kTestMse]) || record.resolved.is_infinite()) {
      continue;
    }
    norms.push_back(record.values[kWeightNorm]);
    losses.push_back(record.values[kTestMse]);
  }
  return norms.size() < 3 ? kNotMeasured : rank_correlation(norms, losses);
}

Findings::Place place_of(const Curve& curve, Point point) {
  return {curve.place_of(point), representative(point).number(kWidth)};
}

void describe_line(const Curve& curve, Findings& findings) {
  const bool mean = has_means(curve.frame());
  std::vector<Index> seeds;
  for (const Point point : curve.points()) {
    for (const Record& record : point) findings.troubles.add(record);
    const Band band = band_of(point, curve.metric(), mean);
    if (band.seeds > 0) seeds.push_back(band.seeds);
    if (!std::isfinite(band.centre) && std::ranges::any_of(point, &Record::failed)) {
      ++findings.lost_points;
    }
  }
  if (seeds.empty()) seeds.push_back(0);
  findings.statistic =
      statistic_text(mean ? "mean" : "median", std::ranges::min(seeds), std::ranges::max(seeds));
  if (const std::optional<Peak> peak = find_peak(curve)) {
    findings.peak = place_of(curve, peak->top);
    findings.peak_height = band_of(peak->top, curve.metric(), mean).centre;
  }
}

void describe_training(const Curve& curve, Findings& findings) {
  std::vector<Point> points(curve.points().begin(), curve.points().end());
  findings.rises_in_capacity = capacity_of(points.back()) >= capacity_of(points.front());
  if (!findings.rises_in_capacity) std::ranges::reverse(points);
  const auto first_where = [&](const auto& holds) {
    const auto found = std::ranges::find_if(points, holds);
    return found == points.end() ? Findings::Place{} : place_of(curve, *found);
  };
  const double scale = loss_scale(curve.frame(), points);
  findings.interpolation = first_where([&](Point point) { return interpolates(point, scale); });
  findings.zero_error =
      first_where([](Point point) { return summarise(point, kTrainError).median == 0; });
  findings.has_training_loss = curve.frame().has_measured(kTrainMse);
  findings.has_training_error = curve.frame().has_measured(kTrainError);
}

Findings describe(const Curve& curve, const std::string& name) {
  Findings findings{.source = curve.source_text(name),
                    .axis = curve.frame().axis(curve.along()).name(),
                    .metric = metric_words(curve.metric()),
                    .points = std::ssize(curve.points()),
                    .first = curve.place_of(curve.points().front()),
                    .last = curve.place_of(curve.points().back()),
                    .threshold = curve.threshold()};
  describe_line(curve, findings);
  describe_training(curve, findings);
  return findings;
}

}  // namespace

std::vector<Findings> find_features(const Experiment& experiment) {
  std::vector<Findings> all;
  for (const Curve& slice : main_slices(experiment)) {
    // Each switch point has a peak of its own, and none is the least regularised.
    for (const auto& [value, curve] : slice.split(paper::kSwitchPoint)) {
      all.push_back(describe(curve.least_regularised(), experiment.name));
    }
  }
  if (all.empty()) return all;
  all.front().norm_correlation = norm_correlation(experiment.frame, false);
  all.front().norm_correlation_past_threshold = norm_correlation(experiment.frame, true);
  return all;
}

}  // namespace ddsweep
