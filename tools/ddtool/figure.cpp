#include "figure.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "labels.hpp"
#include "layout.hpp"

namespace ddsweep {
namespace {

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array<const char*, 7> kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                              "#000000", "#e69f00", "#56b4e9"};

std::string metric_label(const Frame& frame, Name metric) {
  const std::string& label = frame.metric(metric).label;
  return label.empty() ? label_of(*metric) : label;
}

std::string axis_label(const Parameter& axis) {
  return axis.label.empty() ? label_of(axis.name()) : axis.label;
}

std::string setting_label(const Parameter& axis, Value value) {
  return std::isfinite(value.number()) ? value_label(value.number()) : axis.text(value);
}

// The exact formulas are for the mean over seeds, and the median lies well below it near the peak.
bool shows_expectations(const Layout& layout) {
  const auto is_exact = [](Name metric) { return metric->starts_with("exact_"); };
  return std::ranges::any_of(layout.rows,
                             [&](const auto& row) { return std::ranges::any_of(row, is_exact); });
}

double x_of(Point point, const Layout& layout) {
  return layout.x_metric ? summarise(point, *layout.x_metric).median
                         : representative(point).number(layout.along);
}

std::optional<Dot> dot_of(Point point, Name metric, const Layout& layout, bool mean) {
  const Statistics summary = summarise(point, metric);
  const double x = x_of(point, layout);
  const double error = summary.count > 1 ? summary.deviation / std::sqrt(real(summary.count)) : 0;
  const Dot dot =
      mean ? Dot{x, summary.mean, summary.mean - error, summary.mean + error, summary.count}
           : Dot{x, summary.median, summary.lower_quartile, summary.upper_quartile, summary.count};
  return std::isfinite(dot.x + dot.low + dot.high) ? std::optional(dot) : std::nullopt;
}

// NaN unless all of a curve's points agree on it.
double common_value(std::span<const Point> points, const auto& value_of) {
  const double first = value_of(representative(points.front()));
  const auto agrees = [&](Point point) { return value_of(representative(point)) == first; };
  return std::ranges::all_of(points, agrees) ? first : kNotMeasured;
}

// Where a curve along the width passes one, or would if it went on in a straight line.
double x_at_width(std::span<const Point> points, const Layout& layout, double width) {
  const auto width_of = [](Point point) { return representative(point).number(kWidth); };
  if (!layout.x_metric) {
    return width / (layout.along == kRatio ? representative(points.front())[kThreshold] : 1);
  }
  if (layout.x_metric != kParameters || points.size() < 2) return kNotMeasured;
  const auto above =
      std::ranges::lower_bound(points.begin() + 1, points.end() - 1, width, {}, width_of);
  return std::round(
      std::lerp(x_of(above[-1], layout), x_of(above[0], layout),
                (width - width_of(above[-1])) / (width_of(above[0]) - width_of(above[-1]))));
}

void add_markers(const Frame& frame, const Layout& layout, std::span<const Point> points,
                 std::size_t curve, Panel& panel) {
  const auto add = [&](Marker::Kind kind, double x) {
    if (!std::isfinite(x) || x <= 0) return;
    const auto same = std::ranges::find_if(
        panel.markers, [&](const Marker& one) { return one.kind == kind && one.x == x; });
    if (same == panel.markers.end()) return panel.markers.push_back({kind, x, curve});
    same->curve.reset();
  };
  if (layout.along == kSamples && !layout.x_metric) {
    add(Marker::Kind::kAtThreshold, common_value(points, [&](const Record& record) {
          return record[kParameters] / real(frame.headers[record.origin].shape.outputs);
        }));
  }
  if (layout.along != kWidth && layout.along != kRatio) return;
  add(Marker::Kind::kAtThreshold,
      x_at_width(points, layout,
                 common_value(points, [](const Record& record) { return record[kThreshold]; })));
  for (const Parameter& axis : frame.axes) {
    if (axis.marker.empty()) continue;
    const double width =
        common_value(points, [&](const Record& record) { return record.number(axis.key); });
    if (width > 0) add(Marker::Kind::kAtSetting, x_at_width(points, layout, width));
  }
}

/// The place in Figure::curves for each combination of values.
using CurvePlaces = std::map<std::vector<Value>, std::size_t>;

CurvePlaces add_curves(const Frame& frame, const Layout& layout, std::span<const Point> points,
                       Figure& figure) {
  CurvePlaces places;
  for (const Point point : points) places[values_at(point, layout.curves)];
  if (!layout.curves.empty()) figure.curve_title = axis_label(frame.axis(layout.curves[0]));
  for (auto& [values, place] : places) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!values[i].is_used()) continue;
      const Parameter& axis = frame.axis(layout.curves[i]);
      parts.push_back((i == 0 ? "" : axis_label(axis) + ' ') + setting_label(axis, values[i]));
    }
    place = figure.curves.size();
    figure.curves.push_back({values.size() == 1 ? values[0].number() : kNotMeasured,
                             parts.empty() && !values.empty() ? "unused" : join(parts)});
  }
  // Words have no order for a ramp of colours to show.
  const bool are_kinds = !layout.curves.empty() && !frame.axis(layout.curves[0]).is_number() &&
                         places.size() <= kColours.size();
  for (Index i = 0; i < std::ssize(places); ++i) {
    figure.curves[i].colour =
        are_kinds ? kColours[i]
                  : viridis(kBrightestLine * real(i) / std::max(real(std::ssize(places) - 1), 1.0));
  }
  return places;
}

Scale heat_scale(const Parameter& axis, const Figure& figure) {
  std::vector<double> values;
  for (const Figure::Curve& curve : figure.curves) {
    if (!std::isfinite(values.emplace_back(curve.value))) {
      refuse("a heat map has no place for {} = {}; leave it out with --where", axis.name(),
             curve.label);
    }
  }
  return position_scale(figure.curve_title, values, std::nullopt);
}

/// For each place in Figure::curves, its points in one panel.
using PointsByCurve = std::map<std::size_t, std::vector<Point>>;

// Words, ratios and zipped axes leave points out of order, and two of them may be one cell.
void put_in_order(std::vector<Point>& points, const Layout& layout) {
  const auto key = [&](Point point) {
    const Record& record = representative(point);
    return std::pair(record.number(layout.along), record.resolved.at(record.resolved.width(), 0));
  };
  std::erase_if(points, [&](Point point) {
    return representative(point).missing || std::isnan(key(point).first);
  });
  if (!std::ranges::is_sorted(points, {}, key)) std::ranges::stable_sort(points, {}, key);
  points.erase(std::ranges::unique(points, {}, key).begin(), points.end());
}

Panel make_panel(const Frame& frame, const Layout& layout, const std::vector<Value>& values,
                 PointsByCurve& curves, bool mean) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& axis = frame.axis(layout.panels[i]);
    if (values[i].is_used()) {
      parts.push_back(axis_label(axis) + " = " + setting_label(axis, values[i]));
    }
  }
  Panel panel{join(parts)};
  panel.charts.resize(layout.rows.size());
  for (auto& [curve, points] : curves) {
    put_in_order(points, layout);
    if (!points.empty()) add_markers(frame, layout, points, curve, panel);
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
  const std::vector<Point> points = frame.points();
  const CurvePlaces places = add_curves(frame, layout, points, figure);
  std::map<std::vector<Value>, PointsByCurve> panels;
  for (const Point point : points) {
    panels[values_at(point, layout.panels)][places.at(values_at(point, layout.curves))].push_back(
        point);
  }
  for (auto& [values, curves] : panels) {
    figure.panels.push_back(make_panel(frame, layout, values, curves, mean));
  }
  for (const Parameter& axis : frame.axes) {
    if (!axis.marker.empty()) figure.setting_marker = axis.marker;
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
  double least_top = kInfinity;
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
  figure.x = position_scale(layout.x_metric ? metric_label(frame, *layout.x_metric)
                                            : axis_label(frame.axis(layout.along)),
                            xs, options.log_x);
  for (std::size_t row = 0; row < layout.rows.size(); ++row) {
    std::vector<std::string> labels;
    for (const Name metric : layout.rows[row]) {
      labels.push_back(metric_label(frame, metric));
    }
    const bool is_training = layout.rows[row][0]->starts_with("train_");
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
  return curves.size() > 1 ? curves[series.curve].colour
                           : kColours[series.metric % kColours.size()];
}

Figure make_figure(const Frame& frame, const FigureOptions& options) {
  const Layout layout = choose_layout(frame, options);
  const bool mean = options.mean || shows_expectations(layout);
  Figure figure;
  figure.title = options.title;
  add_panels(frame, layout, mean, figure);
  if (options.heat) figure.heat = heat_scale(frame.axis(layout.curves[0]), figure);
  add_scales(frame, layout, options, figure);
  add_captions(mean, figure);
  trim_markers(figure);
  return figure;
}

}  // namespace ddsweep
