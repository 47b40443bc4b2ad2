#include "arrangement.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/analysis/thresholds.hpp"
#include "ddsweep/core/error.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

std::string axis_label(const Parameter& axis) {
  return axis.label.empty() ? label_of(axis.name()) : axis.label;
}

std::string setting_label(const Parameter& axis, Value value) {
  return std::isfinite(value.number()) ? value_label(value.number()) : axis.text(value);
}

/// Positions along the x axis, where words and `never` stand one step apart.
class XAxis {
 public:
  XAxis(const Frame& frame, std::span<const Point> points, const Layout& layout)
      : frame_(frame), layout_(layout) {
    const Parameter& axis = frame.axis(layout.along);
    const auto is_endless = [&](Point point) { return point[0].at(layout.along) == kInfinity; };
    const bool has_words = is_size(layout.along) ? std::ranges::all_of(points, is_endless)
                                                 : std::ranges::any_of(points, is_endless);
    if (!layout.x_metric && (!axis.is_number() || has_words)) {
      words_ = frame.values_of(layout.along);
    } else {
      thresholds_.emplace(frame, points,
                          layout.x_metric && is_size(layout.along) ? kWidth : layout.along);
    }
  }

  [[nodiscard]] Line line_of(std::size_t curve, std::vector<Point> points) const {
    put_in_order(points, [&](const Record& record) { return position(record); });
    Line line{curve};
    for (const Point point : points) {
      if (is_size(layout_.along) && words_.empty() &&
          representative(point).resolved.is_infinite()) {
        line.limit = point;
        continue;
      }
      const double x = !layout_.x_metric               ? position(representative(point))
                       : is_outcome(*layout_.x_metric) ? summarise(point, *layout_.x_metric).median
                                                       : representative(point)[*layout_.x_metric];
      if (!std::isfinite(x)) continue;
      line.points.push_back(point);
      line.xs.push_back(x);
    }
    if (!line.points.empty() && thresholds_) add_markers(line);
    return line;
  }

  [[nodiscard]] Scale scale_for(std::vector<double> xs, std::optional<bool> log) const {
    const Parameter& axis = frame_.axis(layout_.along);
    if (words_.empty()) {
      return position_scale(
          layout_.x_metric ? metric_label(frame_, *layout_.x_metric) : axis_label(axis),
          std::move(xs), log);
    }
    std::vector<std::string> names;
    for (const Value word : words_) names.push_back(setting_label(axis, word));
    return named_scale(axis_label(axis), names);
  }

 private:
  [[nodiscard]] double position(const Record& record) const {
    if (words_.empty()) return record.number(layout_.along);
    const Value value = record.at(layout_.along);
    return value.is_used() ? real(std::ranges::lower_bound(words_, value) - words_.begin())
                           : kNotMeasured;
  }

  // Where a line along the width passes one, or would if it went straight on.
  [[nodiscard]] double parameters_at(const Line& line, double width) const {
    const auto width_of = [](Point point) { return representative(point).number(kWidth); };
    if (layout_.x_metric != kParameters || !is_size(layout_.along) || line.points.size() < 2) {
      return kNotMeasured;
    }
    const auto above = std::ranges::lower_bound(line.points.begin() + 1, line.points.end() - 1,
                                                width, {}, width_of);
    const auto x = line.xs.begin() + (above - line.points.begin());
    return std::round(std::lerp(
        x[-1], x[0], (width - width_of(above[-1])) / (width_of(above[0]) - width_of(above[-1]))));
  }

  void add_markers(Line& line) const {
    const Record& first = representative(line.points.front());
    const auto add = [&](Marker::Kind kind, double place) {
      const double x = layout_.x_metric ? parameters_at(line, place) : place;
      if (std::isfinite(x) && x > 0) line.markers.push_back({kind, x, line.curve});
    };
    const Threshold threshold = thresholds_->of(first);
    add(threshold.is_reached ? Marker::Kind::kAtThreshold : Marker::Kind::kAtNominalThreshold,
        threshold.place);
    for (const Parameter& axis : frame_.axes) {
      if (axis.marker.empty() || !is_size(layout_.along)) continue;
      const double width = first.number(axis.key);
      const auto agrees = [&](Point point) {
        return representative(point).number(axis.key) == width;
      };
      if (!(width > 0) || !std::ranges::all_of(line.points, agrees)) continue;
      add(Marker::Kind::kAtSetting,
          width / (layout_.along == kRatio && !layout_.x_metric ? first[kThreshold] : 1));
    }
  }

  const Frame& frame_;
  const Layout& layout_;
  std::vector<Value> words_;
  std::optional<Thresholds> thresholds_;
};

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
                         places.size() <= kKindColours.size();
  for (Index i = 0; i < std::ssize(places); ++i) {
    figure.curves[i].colour =
        are_kinds ? kKindColours[i]
                  : viridis(kBrightestLine * real(i) / std::max(real(std::ssize(places) - 1), 1.0));
  }
  return places;
}

Scale heat_scale(Figure& figure) {
  std::vector<double> values;
  std::vector<std::string> names;
  for (const Figure::Curve& curve : figure.curves) {
    values.push_back(curve.value);
    names.push_back(curve.label);
  }
  if (std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    return position_scale(figure.curve_title, values, std::nullopt);
  }
  for (Index i = 0; i < std::ssize(names); ++i) figure.curves[i].value = real(i);
  return named_scale(figure.curve_title, names);
}

std::string panel_title(const Frame& frame, const Layout& layout, std::span<const Value> values) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& axis = frame.axis(layout.panels[i]);
    if (values[i].is_used()) {
      parts.push_back(axis_label(axis) + " = " + setting_label(axis, values[i]));
    }
  }
  return join(parts);
}

// A count that one curve bears out is the threshold of them all.
void gather_markers(const Figure& figure, Panel& panel) {
  std::map<std::pair<bool, double>, Marker> found;
  for (const Line& line : panel.lines) {
    for (const Marker& marker : line.markers) {
      if (marker.x < figure.x.least || marker.x > figure.x.most) continue;
      const auto [same, is_new] =
          found.try_emplace({marker.kind == Marker::Kind::kAtSetting, marker.x}, marker);
      same->second.kind = std::min(same->second.kind, marker.kind);
      if (!is_new || figure.curves.size() == 1 || figure.heat) same->second.curve.reset();
    }
  }
  for (const auto& [place, marker] : found) panel.markers.push_back(marker);
}

}  // namespace

std::string metric_label(const Frame& frame, Name metric) {
  const std::string& label = frame.metric(metric).label;
  return label.empty() ? label_of(*metric) : label;
}

void arrange(const Frame& frame, std::span<const Point> points, const Layout& layout,
             const FigureOptions& options, Figure& figure) {
  const XAxis axis(frame, points, layout);
  std::vector<Point> placed;
  std::ranges::copy_if(points, std::back_inserter(placed), [&](Point point) {
    return is_size(layout.along) || point[0].at(layout.along).is_used();
  });
  const CurvePlaces places = add_curves(frame, layout, placed, figure);
  std::map<std::vector<Value>, std::map<std::size_t, std::vector<Point>>> panels;
  for (const Point point : placed) {
    panels[values_at(point, layout.panels)][places.at(values_at(point, layout.curves))].push_back(
        point);
  }
  std::vector<double> xs;
  for (auto& [values, curves] : panels) {
    Panel& panel = figure.panels.emplace_back(Panel{panel_title(frame, layout, values)});
    for (auto& [curve, own] : curves) {
      std::ranges::copy(panel.lines.emplace_back(axis.line_of(curve, std::move(own))).xs,
                        std::back_inserter(xs));
    }
  }
  if (xs.empty()) refuse_empty_figure();
  figure.x = axis.scale_for(std::move(xs), options.log_x);
  if (options.heat) figure.heat = heat_scale(figure);
  for (Panel& panel : figure.panels) gather_markers(figure, panel);
  for (const Parameter& setting : frame.axes) {
    if (!setting.marker.empty()) figure.setting_marker = setting.marker;
  }
}

void refuse_empty_figure() {
  refuse("there is nothing to draw yet: no selected cell has these measures");
}

}  // namespace ddsweep
