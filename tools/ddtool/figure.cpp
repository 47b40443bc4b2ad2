#include "figure.hpp"

#include <algorithm>
#include <cmath>

#include "arrangement.hpp"
#include "ddsweep/analysis/statistics.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

// Failures and caveats are marked on a chart's first metric alone.
Series series_of(const Line& line, std::span<const Name> row, std::size_t metric, Figure& figure) {
  Series series{line.curve, metric, {}};
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const Point point = line.points[i];
    const auto [centre, low, high, seeds] = band_of(point, row[metric], figure.is_mean);
    const bool has_failures = metric == 0 && std::ranges::any_of(point, &Record::failed);
    const auto caveat =
        metric == 0 ? std::ranges::find_if(point, &Record::has_caveat) : point.end();
    if (!std::isfinite(centre) && !has_failures) continue;
    series.dots.push_back(
        {line.xs[i], centre, low, high, seeds, has_failures, caveat != point.end()});
    figure.has_failures = figure.has_failures || has_failures;
    if (caveat != point.end()) figure.caveat = caveat->details->reason;
  }
  return series;
}

// Each is a level line, which the legend names as a metric of its own.
void add_limits(Figure& figure, ChartRow& row) {
  const Name metric = row.metrics[0];
  for (Panel& panel : figure.panels) {
    for (const Line& line : panel.lines) {
      const Line level = line.level();
      if (level.points.empty() || metric == kWeightNorm) continue;
      panel.charts.back().push_back(series_of(level, row.metrics, 0, figure));
      panel.charts.back().back().metric = row.metrics.size();
      row.has_limit = true;
    }
  }
  if (!row.has_limit) return;
  row.metrics.push_back(metric);
  row.labels.push_back(row.labels[0] + " at infinite width");
}

void add_captions(Figure& figure) {
  Index least = std::numeric_limits<Index>::max();
  Index most = 0;
  for (const Panel& panel : figure.panels) {
    for (const auto& chart : panel.charts) {
      for (const Series& series : chart) {
        for (const Dot& dot : series.dots) {
          if (dot.seeds > 0) least = std::min(least, dot.seeds);
          most = std::max(most, dot.seeds);
        }
      }
    }
  }
  if (most == 0 && !figure.has_failures) refuse_empty_figure();
  figure.centre = statistic_text(figure.is_mean ? "mean" : "median", least, most);
  figure.spread = statistic_text(
      figure.is_mean ? "mean and standard error" : "median and quartiles", least, most);
}

// A training loss that falls to zero would stretch a log scale over twenty empty decades.
void add_vertical_scale(const Figure& figure, const std::string& label, std::optional<bool> log,
                        ChartRow& row) {
  std::vector<double> centres;
  std::vector<double> extent;
  double least_top = kInfinity;
  for (const Panel& panel : figure.panels) {
    for (const Series& series : panel.charts.back()) {
      double top = -kInfinity;
      for (const Dot& dot : series.dots) {
        if (!std::isfinite(dot.y)) continue;
        top = std::max(top, centres.emplace_back(dot.y));
        extent.insert(extent.end(), {dot.low, std::isfinite(dot.high) ? dot.high : dot.y});
      }
      if (std::isfinite(top)) least_top = std::min(least_top, top);
    }
  }
  row.y = value_scale(label, {}, false, 0);
  if (centres.empty()) return;
  if (figure.heat) extent = centres;
  const auto [lowest, most] = std::ranges::minmax(centres);
  std::erase_if(centres, [](double value) { return value <= 0; });
  const bool is_training = row.metrics[0]->starts_with("train_");
  // Curves that are all but zero from end to end must not set the scale for the others.
  if (is_training) least_top = std::max(least_top, most / 1e4);
  const double least = is_training || centres.empty() ? least_top : std::ranges::min(centres);
  row.floor = is_training ? least_top / 1000 : least / 3;
  row.y = value_scale(label, extent, most > 0 && log.value_or(least > 0 && most > 20 * least),
                      row.floor);
  // Colours have no need of a zero or of margins, and would be wasted on them.
  if (figure.heat && std::max(row.y.least, lowest) < most) {
    row.y.least =
        !row.y.log && lowest > 0 && lowest < most / 1000 ? 0 : std::max(row.y.least, lowest);
    row.y.most = most;
  }
  row.is_cut = lowest < row.y.least;
}

}  // namespace

std::string Figure::colour_of(const Series& series) const {
  return curves.size() > 1 ? curves[series.curve].colour
                           : kKindColours[series.metric % kKindColours.size()];
}

Figure make_figure(const Frame& frame, std::span<const Point> points,
                   const FigureOptions& options) {
  const Layout layout = choose_layout(frame, points, options);
  Figure figure;
  figure.title = options.title;
  figure.is_mean = options.mean || std::ranges::any_of(layout.rows, [](const auto& row) {
                     return std::ranges::any_of(row, is_expectation);
                   });
  arrange(frame, points, layout, options, figure);
  for (const std::vector<Name>& metrics : layout.rows) {
    ChartRow row{metrics};
    for (const Name metric : metrics) row.labels.push_back(metric_label(frame, metric));
    for (Panel& panel : figure.panels) {
      std::vector<Series>& chart = panel.charts.emplace_back();
      for (const Line& line : panel.lines) {
        for (std::size_t i = 0; i < metrics.size(); ++i) {
          chart.push_back(series_of(line, metrics, i, figure));
        }
      }
    }
    const std::string label = row.labels.size() > 1 ? shared_label(row.labels) : row.labels[0];
    if (!figure.heat) add_limits(figure, row);
    add_vertical_scale(figure, label, options.log_y, row);
    figure.rows.push_back(std::move(row));
  }
  add_captions(figure);
  return figure;
}

}  // namespace ddsweep
