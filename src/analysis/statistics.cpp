#include "ddsweep/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

namespace ddsweep {
namespace {

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / real(std::ssize(values));
}

double co_moment(std::span<const double> x, std::span<const double> y) {
  const double x_mean = mean_of(x);
  const double y_mean = mean_of(y);
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - x_mean) * (y[i] - y_mean);
  return sum;
}

double quantile(std::span<const double> sorted, double share) {
  const double position = share * real(std::ssize(sorted) - 1);
  const double below = sorted[static_cast<std::size_t>(position)];
  const double above = sorted[static_cast<std::size_t>(std::ceil(position))];
  return below == above ? below : below + (above - below) * (position - std::floor(position));
}

std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<std::pair<double, std::size_t>> sorted;
  sorted.reserve(values.size());
  for (const double value : values) sorted.emplace_back(value, sorted.size());
  std::ranges::sort(sorted, {}, &std::pair<double, std::size_t>::first);
  std::vector<double> ranks(values.size());
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    for (++end; end < sorted.size() && sorted[end].first == sorted[first].first;) ++end;
    const auto shared_rank = static_cast<double>(first + end);
    for (std::size_t i = first; i < end; ++i) ranks[sorted[i].second] = shared_rank;
  }
  return ranks;
}

bool grows_on_diverging(Name metric) {
  return metric == kTestMse || metric == kTrainMse || metric == kWeightNorm ||
         metric->ends_with("error") || metric->ends_with("loss") ||
         metric->ends_with("cross_entropy");
}

}  // namespace

Statistics summarise(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const Index count = std::ssize(values);
  return {count,
          mean_of(values),
          count > 1 ? std::sqrt(co_moment(values, values) / real(count - 1)) : kNotMeasured,
          quantile(values, 0.5),
          quantile(values, 0.25),
          quantile(values, 0.75)};
}

Statistics summarise(Point point, Name metric) {
  std::vector<double> values;
  values.reserve(point.size());
  for (const Record& record : point) {
    if (record.measured() && !std::isnan(record.values[metric])) {
      values.push_back(record.values[metric]);
    } else if (record.status == Status::kNotFinite && grows_on_diverging(metric)) {
      values.push_back(kInfinity);
    }
  }
  return summarise(std::move(values));
}

Band band_of(Point point, Name metric, bool mean) {
  const Statistics summary = summarise(point, metric);
  if (!mean) return {summary.median, summary.lower_quartile, summary.upper_quartile, summary.count};
  const double error = summary.count > 1 ? summary.deviation / std::sqrt(real(summary.count)) : 0;
  return {summary.mean, summary.mean - error, summary.mean + error, summary.count};
}

std::string statistic_text(std::string_view statistic, Index least_seeds, Index most_seeds) {
  if (most_seeds == 1) return "one seed";
  return fmt::format("{} of {}{} seeds", statistic,
                     least_seeds < most_seeds ? fmt::format("{} to ", least_seeds) : "",
                     most_seeds);
}

double margin_of_mean(const Statistics& summary) {
  if (summary.count < 2) return kNotMeasured;
  const double factor =
      boost::math::quantile(boost::math::students_t(real(summary.count - 1)), 0.975);
  return factor * summary.deviation / std::sqrt(real(summary.count));
}

double slope(std::span<const double> x, std::span<const double> y) {
  return co_moment(x, y) / co_moment(x, x);
}

double rank_correlation(std::span<const double> x, std::span<const double> y) {
  const std::vector<double> first = ranks_of(x);
  const std::vector<double> second = ranks_of(y);
  return co_moment(first, second) / std::sqrt(co_moment(first, first) * co_moment(second, second));
}

}  // namespace ddsweep
