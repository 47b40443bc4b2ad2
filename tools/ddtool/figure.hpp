// What a figure shows, decided once for gnuplot, the terminal and the report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ddsweep/analysis/frame.hpp"
#include "scale.hpp"

namespace ddsweep {

struct FigureOptions {
  /// A row of charts for each name in a comma list; names joined by + share a chart.
  std::optional<std::string> metrics;
  std::optional<std::string> x;
  std::optional<std::string> curves;
  std::optional<std::string> panels;
  std::optional<std::string> heat;  ///< the vertical axis of a heat map
  std::optional<bool> log_x;
  std::optional<bool> log_y;
  bool mean = false;  ///< the mean and its standard error, instead of the median and quartiles
  std::string title;
};

/// Where failures leave it no finite value, it only marks them.
struct Dot {
  double x;
  double y;
  double low;
  double high;
  Index seeds;
  bool has_failures;
  bool has_caveats;
};

struct Series {
  std::size_t curve;   ///< in Figure::curves
  std::size_t metric;  ///< in its row's labels
  std::vector<Dot> dots;
};

/// A vertical line, in the colour of the one curve that it is for, if there is such a one.
struct Marker {
  enum class Kind : std::uint8_t { kAtThreshold, kAtNominalThreshold, kAtSetting };
  Kind kind;
  double x;
  std::optional<std::size_t> curve;
};

/// The points of one curve in one panel, whatever the metric.
struct Line {
  std::size_t curve;
  std::vector<Point> points;
  std::vector<double> xs;
  std::vector<Marker> markers;
  Point limit{};  ///< at infinite width, if the line has one

  /// The limit from one end of the line to the other, or nothing.
  [[nodiscard]] Line level() const {
    if (limit.empty() || xs.empty()) return {curve};
    return {curve, {limit, limit}, {xs.front(), xs.back()}};
  }
};

struct Panel {
  std::string title;
  std::vector<Line> lines;
  std::vector<Marker> markers;              ///< those of its lines that are in range, each once
  std::vector<std::vector<Series>> charts;  ///< one for each row
};

struct ChartRow {
  std::vector<Name> metrics;
  std::vector<std::string> labels;
  Scale y;
  double floor = 0;        ///< the least value that a log scale would reach
  bool is_cut = false;     ///< whether some values lie below the scale
  bool has_limit = false;  ///< whether the last metric is the first again, at infinite width
};

struct Figure {
  struct Curve {
    double value;  ///< NaN unless one number tells it from the others, or it has a row of a map
    std::string label;
    std::string colour;
  };

  std::string title;
  bool is_mean = false;
  std::string centre;  ///< what lines stand for
  std::string spread;  ///< what lines and bands stand for
  Scale x;
  std::string curve_title;  ///< empty if no axis tells curves apart
  std::vector<Curve> curves;
  std::optional<Scale> heat;  ///< where the curves' values lie, in a heat map
  std::vector<ChartRow> rows;
  std::vector<Panel> panels;
  std::string setting_marker;  ///< the label of a line at a width that a setting names
  bool has_failures = false;
  std::string caveat;  ///< of the cells that have one

  static constexpr const char* kFailureLabel = "failed seeds";

  [[nodiscard]] std::string marker_label(Marker::Kind kind) const {
    if (kind == Marker::Kind::kAtSetting) return setting_marker;
    return kind == Marker::Kind::kAtThreshold ? "threshold" : "nominal threshold";
  }
  [[nodiscard]] bool has_numbered_curves() const {
    return std::ranges::none_of(curves, [](const Curve& curve) { return std::isnan(curve.value); });
  }

  /// Curves differ by colour and metrics by dashes; a lone curve's metrics get colours too.
  [[nodiscard]] std::string colour_of(const Series& series) const;
};

inline constexpr std::size_t kMostPanels = 16;

/// `points` are the frame's. The figure refers to its records.
Figure make_figure(const Frame& frame, std::span<const Point> points, const FigureOptions& options);

/// The rows that a figure has when no metric is asked for.
std::string default_metrics(const Frame& frame);

}  // namespace ddsweep
