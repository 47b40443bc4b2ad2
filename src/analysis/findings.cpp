#include <algorithm>
#include <cmath>

#include "analysis/curve.hpp"
#include "ddsweep/analysis/statistics.hpp"

namespace ddsweep {
namespace {

constexpr double kVanishingLoss = 1e-4;  // of the training loss at the least width

double norm_correlation(const Frame& frame, bool past_threshold) {
  std::vector<double> norms;
  std::vector<double> losses;
  for (const Record& record : frame.records) {
    if (!record.measured() || (past_threshold && record.number(kWidth) < record[kThreshold])) {
      continue;
    }
    if (std::isnan(record[kWeightNorm] + record[kTestMse])) continue;
    norms.push_back(record.values[kWeightNorm]);
    losses.push_back(record.values[kTestMse]);
  }
  return norms.size() < 3 ? kNotMeasured : rank_correlation(norms, losses);
}

// The peak is the point that stands highest above the lowest ground on both of its sides.
void find_peak(std::span<const Point> points, Findings& findings) {
  std::vector<double> losses;
  for (const Point point : points) losses.push_back(summarise(point, kTestMse).median);
  std::vector<double> lowest_after(losses.size() + 1, kInfinity);
  for (std::size_t i = losses.size(); i-- > 0;) {
    lowest_after[i] = std::min(losses[i], lowest_after[i + 1]);
  }
  double lowest_before = kInfinity;
  double tallest = 1.05;  // anything lower is a ripple
  for (std::size_t i = 0; i < losses.size(); ++i) {
    lowest_before = std::min(lowest_before, losses[i]);
    if (const double height = losses[i] / std::max(lowest_before, lowest_after[i]);
        height > tallest) {
      tallest = height;
      findings.peak_width = real(points[i][0].cell.width());
      findings.peak_test_mse = losses[i];
    }
  }
}

double first_width_within(std::span<const Point> points, Name metric, double limit) {
  const auto found = std::ranges::find_if(
      points, [&](Point point) { return summarise(point, metric).median <= limit; });
  return found == points.end() ? kNotMeasured : real(found->front().cell.width());
}

}  // namespace

Findings find_features(const Experiment& experiment) {
  const Frame& frame = experiment.frame;
  Findings findings{experiment.name};
  if (std::ranges::none_of(frame.records, &Record::measured)) return findings;
  const Curve curve = main_slice(frame)
                          .at_least_value(paper::kPenalty)
                          .at_least_value(paper::kRadius)
                          .at_least_value(paper::kSwitchPoint);
  std::vector<Point> points = frame.points();
  std::erase_if(points, [&](Point point) {
    return point[0].cell.setting() != curve.any_cell().setting() ||
           std::ranges::none_of(point, &Record::measured);
  });
  findings.source += ": " + curve.fixed_text();
  findings.threshold = curve.threshold();
  find_peak(points, findings);
  findings.zero_error_width = first_width_within(points, kTrainError, 0);
  findings.interpolation_width = first_width_within(
      points, kTrainMse, std::max(kVanishingLoss * summarise(points[0], kTrainMse).median, 1e-9));
  findings.norm_correlation = norm_correlation(frame, false);
  findings.norm_correlation_past_threshold = norm_correlation(frame, true);
  return findings;
}

}  // namespace ddsweep
