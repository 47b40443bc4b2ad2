#include "analysis/peak.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "ddsweep/analysis/statistics.hpp"

namespace ddsweep {
namespace {

using Heights = std::vector<std::pair<double, Point>>;

// A point that few seeds have reached, as the last epoch of one of them, is no part of the line.
// Nor is one where most have a caveat: a dead network's loss says nothing of its size.
Heights heights_of(const Curve& curve, const auto& height_of) {
  const auto seeds_of = [](Point point) {
    return std::ranges::count_if(
        point, [](const Record& record) { return !record.missing && !record.has_caveat(); });
  };
  const Index most = seeds_of(std::ranges::max(curve.points(), {}, seeds_of));
  const double floor = curve.floor();
  Heights heights;
  for (const Point point : curve.points()) {
    if (const double height = height_of(point);
        2 * seeds_of(point) > most && std::isfinite(height)) {
      heights.emplace_back(std::max(height, floor), point);
    }
  }
  return heights;
}

std::optional<Peak> tallest_peak(const Heights& heights, double least_factor) {
  const auto lower = [&](std::size_t one, std::size_t other) {
    return heights[one].first < heights[other].first ? one : other;
  };
  if (heights.empty()) return std::nullopt;
  std::vector<std::size_t> lowest_after(heights.size(), heights.size() - 1);
  for (std::size_t i = heights.size() - 1; i-- > 0;) {
    lowest_after[i] = lower(i, lowest_after[i + 1]);
  }
  std::optional<Peak> peak;
  for (std::size_t i = 0, lowest = 0; i < heights.size(); ++i) {
    lowest = lower(i, lowest);
    const double factor =
        heights[i].first / std::max(heights[lowest].first, heights[lowest_after[i]].first);
    if (factor <= least_factor) continue;
    least_factor = factor;
    peak = {heights[lowest].second, heights[i].second, heights[lowest_after[i]].second};
  }
  return peak;
}

}  // namespace

bool has_means(const Frame& frame) {
  return std::ranges::any_of(frame.metrics, is_expectation, &Column::name);
}

std::optional<Peak> find_peak(const Curve& curve) {
  constexpr double kRipple = 1.05;
  const auto band = [&, mean = has_means(curve.frame())](Point point) {
    return band_of(point, curve.metric(), mean);
  };
  const std::optional<Peak> peak =
      tallest_peak(heights_of(curve, [&](Point point) { return band(point).centre; }), kRipple);
  const bool stands_out =
      peak && band(peak->top).low > std::max(band(peak->before).centre, band(peak->after).centre);
  return stands_out ? peak : std::nullopt;
}

std::vector<Evidence> weigh_peak(const Curve& curve, const Peak& peak) {
  constexpr Index kFolds = 5;
  std::map<Index, Index> folds;
  for (const Record& record : peak.top) {
    folds.emplace(record.cell.seed(), std::ssize(folds) % kFolds);
  }
  BySeed rises;
  BySeed falls;
  for (Index fold = 0; fold < std::min(kFolds, std::ssize(folds)); ++fold) {
    const auto is_held = [&](Index seed) { return folds.contains(seed) && folds.at(seed) == fold; };
    const auto median_of_others = [&](Point point) {
      std::vector<Record> others(point.begin(), point.end());
      std::erase_if(others, [&](const Record& record) { return is_held(record.cell.seed()); });
      return summarise(others, curve.metric()).median;
    };
    const Peak chosen = tallest_peak(heights_of(curve, median_of_others), 0).value_or(peak);
    const auto at = [&](Point point) { return curve.at(curve.place_of(point)).only(is_held); };
    rises.add(at(chosen.top) / at(chosen.before));
    falls.add(at(chosen.after) / at(chosen.top));
  }
  const auto near = [&](Point point) { return curve.place_text(curve.place_of(point)); };
  const std::string label = metric_words(curve.metric());
  return {
      weigh(fmt::format("{} at the other seeds' peak, near {}, over that at their low before it",
                        label, near(peak.top)),
            rises, true),
      weigh(fmt::format("{} at their low after it, near {}, over that at their peak", label,
                        near(peak.after)),
            falls, false)};
}

}  // namespace ddsweep
