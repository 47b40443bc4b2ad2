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

struct Dot {
  double x;
  double y;
  double low;
  double high;
  Index seeds;
};

struct Series {
  std::size_t curve;   ///< in Figure::curves
  std::size_t metric;  ///< in its row's labels
  std::vector<Dot> dots;
};

/// A vertical line, in the colour of the one curve that it is for, if there is such a one.
struct Marker {
  enum class Kind : std::uint8_t { kAtThreshold, kAtSetting };
  Kind kind;
  double x;
  std::optional<std::size_t> curve;
};

struct Panel {
  std::string title;
  std::vector<Marker> markers;
  std::vector<std::vector<Series>> charts;  ///< one for each row
};

struct ChartRow {
  std::vector<std::string> labels;  ///< of its metrics
  Scale y;
};

struct Figure {
  struct Curve {
    double value;  ///< NaN unless one number tells it from the others
    std::string label;
    std::string colour;
  };

  std::string title;
  std::string centre;  ///< what lines stand for
  std::string spread;  ///< what lines and bands stand for
  Scale x;
  std::string curve_title;  ///< empty if no axis tells curves apart
  std::vector<Curve> curves;
  std::optional<Scale> heat;  ///< where the curves' values lie, in a heat map
  std::vector<ChartRow> rows;
  std::vector<Panel> panels;
  std::string setting_marker;  ///< the label of a line at a width that a setting names

  [[nodiscard]] std::string marker_label(Marker::Kind kind) const {
    return kind == Marker::Kind::kAtThreshold ? "threshold" : setting_marker;
  }
  [[nodiscard]] bool has_numbered_curves() const {
    return std::ranges::none_of(curves, [](const Curve& curve) { return std::isnan(curve.value); });
  }

  /// Curves differ by colour and metrics by dashes; a lone curve's metrics get colours too.
  [[nodiscard]] std::string colour_of(const Series& series) const;
};

inline constexpr std::size_t kMostPanels = 16;

Figure make_figure(const Frame& frame, const FigureOptions& options);

/// The rows that a figure has when no metric is asked for.
std::string default_metrics(const Frame& frame);

}  // namespace ddsweep
