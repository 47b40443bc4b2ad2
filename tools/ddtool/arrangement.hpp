// Sorts a frame's points into curves and panels, and places them and their markers along x.
#pragma once

#include "layout.hpp"

namespace ddsweep {

/// Gives a figure all that does not depend on its metrics.
void arrange(const Frame& frame, std::span<const Point> points, const Layout& layout,
             const FigureOptions& options, Figure& figure);

std::string metric_label(const Frame& frame, Name metric);

[[noreturn]] void refuse_empty_figure();

}  // namespace ddsweep
