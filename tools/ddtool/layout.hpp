// Which axis and which metric goes where in a figure.
#pragma once

#include "figure.hpp"

namespace ddsweep {

struct Layout {
  Name along;                    ///< what a curve runs through
  std::optional<Name> x_metric;  ///< shown on the x axis in place of that
  std::vector<Name> curves;      ///< one axis, and those that are tied to it
  std::vector<Name> panels;
  std::vector<std::vector<Name>> rows;  ///< the metrics that share each chart
};

/// In the order in which they claim the x axis. `points` are the frame's, here and below.
std::vector<Name> varying_axes(const Frame& frame, std::span<const Point> points);

Layout choose_layout(const Frame& frame, std::span<const Point> points,
                     const FigureOptions& options);

std::vector<Value> values_at(Point point, std::span<const Name> axes);

}  // namespace ddsweep
