#include "views.hpp"

#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "arrangement.hpp"
#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/error.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

using ViewJson = nlohmann::ordered_json;

std::string all_metrics(const Frame& frame) {
  std::string metrics = default_metrics(frame);
  const std::string shown = '+' + replace_all(metrics, ",", "+") + '+';
  for (const Column& column : frame.metrics) {
    if (is_outcome(column.name) && shown.find('+' + *column.name + '+') == std::string::npos &&
        frame.has_measured(column.name)) {
      metrics += ',' + *column.name;
    }
  }
  return metrics;
}

// Numbers go as text, which takes a tenth of the memory of JSON values.
std::string bands_text(std::span<const Point> points, Name metric, bool mean) {
  std::string text;
  for (const Point point : points) {
    const auto [centre, low, high, seeds] = band_of(point, metric, mean);
    fmt::format_to(std::back_inserter(text), "{:.6g} {:.6g} {:.6g} {};", centre, low, high, seeds);
  }
  return text;
}

std::string troubles_text(std::span<const Point> points) {
  std::string text;
  for (const Point point : points) {
    fmt::format_to(std::back_inserter(text), "{} {};",
                   std::ranges::count_if(point, &Record::failed),
                   std::ranges::count_if(point, &Record::has_caveat));
  }
  return text;
}

std::string dots_text(const Line& line, std::span<const Point> points) {
  std::string dots;
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const auto place = std::ranges::lower_bound(points, line.points[i].data(), {}, &Point::data);
    fmt::format_to(std::back_inserter(dots), "{} {:.9g};", place - points.begin(), line.xs[i]);
  }
  return dots;
}

ViewJson line_json(const Figure& figure, const Line& line, std::span<const Point> points) {
  ViewJson markers = ViewJson::array();
  for (const Marker& marker : line.markers) {
    markers.push_back(
        {{"x", marker.x}, {"kind", marker.kind}, {"label", figure.marker_label(marker.kind)}});
  }
  return {{"curve", line.curve},
          {"dots", dots_text(line, points)},
          {"level", dots_text(line.level(), points)},
          {"markers", markers}};
}

ViewJson view_json(const Figure& figure, std::span<const Point> points) {
  ViewJson view{
      {"x", {{"label", figure.x.label}, {"log", figure.x.log}, {"names", figure.x.names}}},
      {"curveTitle", figure.curve_title}};
  for (const Figure::Curve& curve : figure.curves) {
    view["curves"].push_back(
        {{"label", curve.label},
         {"value", std::isfinite(curve.value) ? ViewJson(curve.value) : ViewJson(curve.label)},
         {"colour", curve.colour}});
  }
  for (const Panel& panel : figure.panels) {
    ViewJson lines = ViewJson::array();
    for (const Line& line : panel.lines) lines.push_back(line_json(figure, line, points));
    view["panels"].push_back({{"title", panel.title}, {"lines", std::move(lines)}});
  }
  return view;
}

// Each x axis with its usual colours comes first, since a large grid has room for no more.
std::vector<FigureOptions> other_views(const Frame& frame, std::span<const Point> points) {
  constexpr std::size_t kMostDots = 500'000;
  const std::vector<Name> axes = varying_axes(frame, points);
  std::vector<std::string> xs;
  for (const Name axis : axes) xs.push_back(*axis);
  if (std::ranges::any_of(axes, is_size) && points.size() * (xs.size() + 2) < kMostDots) {
    if (frame.has_axis_named(*kRatio)) {
      xs.push_back(*(frame.dimensions.front() == kWidth ? kRatio : kWidth));
    }
    if (frame.has_measured(kParameters)) xs.push_back(*kParameters);
  }
  std::vector<FigureOptions> views;
  for (const std::string& x : xs) views.push_back({.x = x});
  if (axes.size() < 3 || points.size() * xs.size() * axes.size() > kMostDots) return views;
  for (const std::string& x : xs) {
    for (const Name axis : axes) {
      const bool is_along_size = x == *kWidth || x == *kRatio || x == *kParameters;
      if (x == *axis || (is_along_size && is_size(axis))) continue;
      views.push_back({.x = x, .curves = *axis});
    }
  }
  return views;
}

}  // namespace

ViewJson views_json(const std::string& title, const Frame& frame,
                    const std::optional<std::string>& x) {
  if (std::ranges::all_of(frame.records, &Record::missing) || frame.dimensions.size() == 1) {
    return nullptr;
  }
  const std::vector<Point> points = frame.points();
  const Figure first = make_figure(frame, points, {.metrics = all_metrics(frame), .x = x});
  ViewJson json{{"title", title},
                {"centre", first.is_mean ? "mean" : "median"},
                {"band", first.is_mean ? "standard error" : "quartiles"},
                {"failure", Figure::kFailureLabel},
                {"caveat", first.caveat},
                {"colours", kKindColours},
                {"troubles", troubles_text(points)},
                {"views", ViewJson::array({view_json(first, points)})}};
  for (const ChartRow& row : first.rows) {
    ViewJson metrics = ViewJson::array();
    for (std::size_t i = 0; i < row.metrics.size(); ++i) {
      metrics.push_back({{"label", row.labels[i]},
                         {"isLimit", row.has_limit && i + 1 == row.metrics.size()},
                         {"bands", bands_text(points, row.metrics[i], first.is_mean)}});
    }
    json["rows"].push_back({{"label", row.y.label},
                            {"log", row.y.log},
                            {"floor", row.floor},
                            {"metrics", std::move(metrics)}});
  }
  std::set<std::pair<std::string, std::string>> seen{{first.x.label, first.curve_title}};
  for (const FigureOptions& options : other_views(frame, points)) {
    Figure figure;
    arrange(frame, points, choose_layout(frame, points, options), options, figure);
    if (seen.emplace(figure.x.label, figure.curve_title).second) {
      json["views"].push_back(view_json(figure, points));
    }
  }
  return json;
}

}  // namespace ddsweep
