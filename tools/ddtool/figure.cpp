#include "figure.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

/// Which dimension and metric goes where.
struct Layout {
  Dimension along;                      ///< what a curve runs through
  std::optional<std::size_t> x_metric;  ///< shown on the x axis in place of that
  std::optional<Dimension> curves;
  std::vector<Dimension> panels;
  std::vector<std::vector<std::size_t>> rows;  ///< the metrics that share each chart
};

// In the order in which they claim the x axis.
std::vector<Dimension> varying_dimensions(const Frame& frame) {
  std::vector<Dimension> varying;
  for (const Dimension dimension :
       {Dimension(Axis::kWidth), Dimension::epoch(), Dimension(Axis::kSamples),
        Dimension(Axis::kPenalty), Dimension(Axis::kRadius), Dimension(Axis::kLabelNoise),
        Dimension(Axis::kSwitchPoint)}) {
    const auto differs = [&](const Record& record) {
      return record.at(dimension) != frame.records[0].at(dimension);
    };
    if (std::ranges::any_of(frame.records, differs)) varying.push_back(dimension);
  }
  return varying;
}

std::vector<std::vector<std::size_t>> choose_rows(const Frame& frame, const FigureOptions& options,
                                                  std::optional<std::size_t> x_metric) {
  std::vector<std::vector<std::size_t>> rows;
  const std::string metrics =
      options.metrics.value_or(options.heat ? "test_mse" : default_metrics(frame));
  for (const std::string_view row : split(metrics, ',')) {
    rows.emplace_back();
    for (const std::string_view name : split(row, '+')) rows.back().push_back(frame.metric(name));
    if (options.heat && (rows.back().size() > 1 || x_metric.value_or(kParameters) != kParameters)) {
      refuse("a heat map shows one metric in each chart, over two axes");
    }
  }
  return rows;
}

Layout choose_layout(const Frame& frame, const FigureOptions& options) {
  std::vector<Dimension> free = varying_dimensions(frame);
  std::vector<Dimension> taken;
  const auto take = [&](Dimension dimension) {
    if (dimension == Axis::kSeed) {
      refuse("seeds make the band around a curve; pick one with --where seed=0");
    }
    if (std::ranges::count(taken, dimension) > 0) {
      refuse("{} cannot be used twice in a figure", dimension.name());
    }
    std::erase(free, dimension);
    return taken.emplace_back(dimension);
  };
  Layout layout{Axis::kWidth};
  if (const auto& name = options.heat ? options.heat : options.curves) {
    layout.curves = take(frame.dimension(*name));
  }
  if (options.panels) layout.panels.push_back(take(frame.dimension(*options.panels)));
  if (options.x && frame.has_metric(*options.x)) layout.x_metric = frame.metric(*options.x);
  if (options.x && !layout.x_metric) {
    layout.along = take(frame.dimension(*options.x));
  } else {
    layout.along = take(free.empty() ? Axis::kWidth : free.front());
  }
  if (!layout.curves && !free.empty()) {
    layout.curves = take(
        std::ranges::max(free, {}, [&](Dimension one) { return frame.values_of(one).size(); }));
  }
  layout.panels.insert(layout.panels.end(), free.begin(), free.end());
  layout.rows = choose_rows(frame, options, layout.x_metric);
  return layout;
}

// The exact formulas are for the mean over seeds, and the median lies well below it near the peak.
bool shows_expectations(const Frame& frame, const Layout& layout) {
  const auto is_exact = [&](std::size_t metric) {
    return frame.metrics[metric].name.starts_with("exact_");
  };
  return std::ranges::any_of(layout.rows,
                             [&](const auto& row) { return std::ranges::any_of(row, is_exact); });
}

std::optional<Dot> dot_of(Point point, std::size_t metric, const Layout& layout, bool mean) {
  const Statistics summary = summarise(point, metric);
  const double x =
      layout.x_metric ? summarise(point, *layout.x_metric).median : point[0].at(layout.along);
  const double error = summary.count > 1 ? summary.deviation / std::sqrt(real(summary.count)) : 0;
  const Dot dot =
      mean ? Dot{x, summary.mean, summary.mean - error, summary.mean + error, summary.count}
           : Dot{x, summary.median, summary.lower_quartile, summary.upper_quartile, summary.count};
  return std::isfinite(dot.x + dot.low + dot.high) ? std::optional(dot) : std::nullopt;
}

void add_markers(const Frame& frame, const Layout& layout, const Cell& cell, std::size_t curve,
                 Panel& panel) {
  const ModelKind kind = frame.header.job.model.kind;
  const Shape shape = frame.header.shape;
  const auto add = [&](Marker::Kind marker_kind, double x) {
    const auto same = std::ranges::find_if(
        panel.markers, [&](const Marker& one) { return one.kind == marker_kind && one.x == x; });
    if (same == panel.markers.end()) return panel.markers.push_back({marker_kind, x, curve});
    same->curve.reset();
  };
  if (layout.along == Axis::kSamples && !layout.x_metric) {
    add(Marker::Kind::kThreshold,
        real(parameter_count(kind, cell.width(), shape)) / real(shape.outputs));
  }
  if (layout.along != Axis::kWidth || layout.x_metric.value_or(kParameters) != kParameters) return;
  const auto position = [&](Index width) {
    return real(layout.x_metric ? parameter_count(kind, width, shape) : width);
  };
  add(Marker::Kind::kThreshold, position(threshold_width(kind, cell.samples(), shape)));
  if (cell.switch_point() > 0 && cell.switch_point() != kNever) {
    add(Marker::Kind::kSwitchPoint, position(static_cast<Index>(cell.switch_point())));
  }
}

void add_curves(const Frame& frame, const Layout& layout, bool as_heat, Figure& figure) {
  const std::vector<double> values =
      layout.curves ? frame.values_of(*layout.curves) : std::vector<double>{0};
  if (layout.curves) figure.curve_title = label_of(layout.curves->name());
  for (const double value : values) {
    const double position = kBrightestLine * real(std::ssize(figure.curves)) /
                            std::max(real(std::ssize(values) - 1), 1.0);
    figure.curves.push_back({value, axis_label(value), viridis(position)});
  }
  if (!as_heat) return;
  if (values.back() == kNever) {
    refuse("a heat map has no place for switch_point = never; leave it out with --where");
  }
  figure.heat = position_scale(figure.curve_title, values, std::nullopt);
}

/// For each position in Figure::curves, its points in one panel.
using PointsByCurve = std::map<std::size_t, std::vector<Point>>;

Panel make_panel(const Frame& frame, const Layout& layout, const PointsByCurve& curves, bool mean) {
  std::vector<std::string> parts;
  const Record& any_record = curves.begin()->second[0][0];
  for (const Dimension dimension : layout.panels) {
    parts.push_back(label_of(dimension.name()) + " = " + axis_label(any_record.at(dimension)));
  }
  Panel panel{join(parts)};
  panel.charts.resize(layout.rows.size());
  for (const auto& [curve, points] : curves) {
    add_markers(frame, layout, points[0][0].cell, curve, panel);
    for (std::size_t row = 0; row < layout.rows.size(); ++row) {
      for (std::size_t i = 0; i < layout.rows[row].size(); ++i) {
        Series& series = panel.charts[row].emplace_back(Series{curve, i, {}});
        for (const Point point : points) {
          if (const auto dot = dot_of(point, layout.rows[row][i], layout, mean)) {
            series.dots.push_back(*dot);
          }
        }
      }
    }
  }
  return panel;
}

void add_panels(const Frame& frame, const Layout& layout, bool mean, Figure& figure) {
  std::map<std::vector<double>, PointsByCurve> panels;
  for (const Point point : frame.points()) {
    std::vector<double> key;
    for (const Dimension dimension : layout.panels) key.push_back(point[0].at(dimension));
    const auto curve = std::ranges::lower_bound(
        figure.curves, layout.curves ? point[0].at(*layout.curves) : 0, {}, &Figure::Curve::value);
    panels[key][curve - figure.curves.begin()].push_back(point);
  }
  for (const auto& [key, curves] : panels) {
    figure.panels.push_back(make_panel(frame, layout, curves, mean));
  }
}

// One field of every dot.
template <typename Field>
std::vector<Field> all_of_dots(const Figure& figure, Field Dot::*field) {
  std::vector<Field> all;
  for (const Panel& panel : figure.panels) {
    for (const auto& chart : panel.charts) {
      for (const Series& series : chart) {
        std::ranges::transform(series.dots, std::back_inserter(all), field);
      }
    }
  }
  return all;
}

void add_captions(bool mean, Figure& figure) {
  const auto [least, most] = std::ranges::minmax(all_of_dots(figure, &Dot::seeds));
  const std::string seeds =
      fmt::format(" of {}{} seeds", least < most ? fmt::format("{} to ", least) : "", most);
  figure.centre = (mean ? "mean" : "median") + seeds;
  figure.spread = (mean ? "mean and standard error" : "median and quartiles") + seeds;
  if (most == 1) figure.centre = figure.spread = "one seed";
}

// A training loss that falls to zero would stretch a log scale over twenty empty decades.
Scale vertical_scale(const Figure& figure, std::size_t row, bool is_training, std::string label,
                     std::optional<bool> log) {
  std::vector<double> centres;
  std::vector<double> extent;
  double least_top = kNever;
  for (const Panel& panel : figure.panels) {
    for (const Series& series : panel.charts[row]) {
      for (const Dot& dot : series.dots) {
        centres.push_back(dot.y);
        extent.insert(extent.end(), {dot.low, dot.high});
      }
      if (!series.dots.empty()) {
        least_top = std::min(least_top, std::ranges::max(series.dots, {}, &Dot::y).y);
      }
    }
  }
  if (centres.empty()) return value_scale(std::move(label), {}, false, 0);
  if (figure.heat) extent = centres;
  const double most = std::ranges::max(centres);
  std::erase_if(centres, [](double value) { return value <= 0; });
  const double least = is_training || centres.empty() ? least_top : std::ranges::min(centres);
  const double floor = is_training ? least_top / 1000 : least / 3;
  Scale scale = value_scale(std::move(label), extent,
                            most > 0 && log.value_or(least > 0 && most > 20 * least), floor);
  // Colours have no need of a zero or of margins, and would be wasted on them.
  if (const double lowest = std::max(scale.least, std::ranges::min(extent));
      figure.heat && lowest < most) {
    scale.least = lowest;
    scale.most = most;
  }
  return scale;
}

void add_scales(const Frame& frame, const Layout& layout, const FigureOptions& options,
                Figure& figure) {
  const std::vector<double> xs = all_of_dots(figure, &Dot::x);
  if (xs.empty()) refuse("there is nothing to draw yet: no selected cell has these measures");
  figure.x = position_scale(
      label_of(layout.x_metric ? frame.metrics[*layout.x_metric].name : layout.along.name()), xs,
      options.log_x);
  for (std::size_t row = 0; row < layout.rows.size(); ++row) {
    std::vector<std::string> labels;
    for (const std::size_t metric : layout.rows[row]) {
      labels.push_back(label_of(frame.metrics[metric].name));
    }
    const bool is_training = frame.metrics[layout.rows[row][0]].name.starts_with("train_");
    figure.rows.push_back(
        {labels,
         vertical_scale(figure, row, is_training,
                        labels.size() > 1 ? shared_label(labels) : labels[0], options.log_y)});
  }
}

void trim_markers(Figure& figure) {
  for (Panel& panel : figure.panels) {
    std::erase_if(panel.markers, [&](const Marker& marker) {
      return marker.x < figure.x.least || marker.x > figure.x.most;
    });
    for (Marker& marker : panel.markers) {
      if (figure.curves.size() == 1 || figure.heat) marker.curve.reset();
    }
  }
}

}  // namespace

std::string Figure::colour_of(const Series& series) const {
  // Okabe and Ito's colours, which stay apart for colour-blind readers.
  constexpr std::array<const char*, 5> kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                "#000000"};
  return curves.size() > 1 ? curves[series.curve].colour
                           : kColours[series.metric % kColours.size()];
}

std::string default_metrics(const Frame& frame) {
  std::string metrics = "test_mse";
  for (const char* estimate : {"exact_mse", "sample_predicted_mse", "predicted_mse", "loo_mse"}) {
    if (frame.has_metric(estimate)) metrics += fmt::format("+{}", estimate);
  }
  metrics += ",train_mse";
  if (frame.has_metric("variance")) metrics += ",bias_squared+variance+ensemble_mse";
  return metrics;
}

Figure make_figure(const Frame& frame, const FigureOptions& options) {
  const Layout layout = choose_layout(frame, options);
  const bool mean = options.mean || shows_expectations(frame, layout);
  Figure figure;
  figure.title = options.title;
  add_curves(frame, layout, options.heat.has_value(), figure);
  add_panels(frame, layout, mean, figure);
  add_scales(frame, layout, options, figure);
  add_captions(mean, figure);
  trim_markers(figure);
  return figure;
}

}  // namespace ddsweep
