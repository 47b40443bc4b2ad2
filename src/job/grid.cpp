#include "ddsweep/job/grid.hpp"

#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {

Index parameter_count(ModelKind kind, Index width, Shape shape) {
  if (kind == ModelKind::kRidge) return width * shape.outputs;
  return (shape.inputs + 1) * width + (width + 1) * shape.outputs;
}

Index threshold_width(ModelKind kind, Index samples, Shape shape) {
  const Index fixed = parameter_count(kind, 0, shape);
  const Index per_unit = parameter_count(kind, 1, shape) - fixed;
  return std::max<Index>(1, ceil_div(samples * shape.outputs - fixed, per_unit));
}

std::vector<Cell> cells_of(const Job& job, Shape shape) {
  std::vector<Cell> cells(1);
  for (const AxisInfo& axis : all_axes()) {
    std::vector<Cell> longer;
    longer.reserve(cells.size() * job.sweep[axis.axis].size());
    for (const Cell& cell : cells) {
      for (const double value : job.sweep[axis.axis]) longer.push_back(cell.with(axis.axis, value));
    }
    cells = std::move(longer);
  }
  if (job.sweep[Axis::kSwitchPoint].front() != kAtThreshold) return cells;
  for (Cell& cell : cells) {
    if (cell.switch_point() != kAtThreshold) continue;
    cell[Axis::kSwitchPoint] = real(threshold_width(job.model.kind, cell.samples(), shape));
  }
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

Cell pick_cell(const Job& job, Shape shape, std::string_view choice) {
  Job narrowed = job;
  std::vector<std::string> names;
  for (const AxisInfo& axis : all_axes()) {
    if (has_axis(job.model.kind, axis.axis)) names.emplace_back(axis.name);
  }
  for (const std::string_view pair : split(choice, ',')) {
    if (pair.empty()) continue;
    const auto sides = split(pair, '=');
    if (sides.size() != 2) refuse("'{}' is not axis=value", pair);
    const auto axis = find_axis(sides[0]);
    if (!axis || !has_axis(job.model.kind, *axis)) {
      refuse("the job has no axis '{}'; did you mean {}?", sides[0], nearest(sides[0], names));
    }
    narrowed.sweep[*axis] = located(sides[0], [&] { return parse_axis(*axis, sides[1]); });
  }
  for (const AxisInfo& axis : all_axes()) {
    if (narrowed.sweep[axis.axis].size() == 1) continue;
    refuse("name one {} of: {}", axis.name, axis_text(job.sweep[axis.axis]));
  }
  const Cell cell = cells_of(narrowed, shape).front();
  const std::vector<Cell> cells = cells_of(job, shape);
  for (const AxisInfo& axis : all_axes()) {
    const auto agrees = [&](const Cell& other) {
      return other[axis.axis] == cell[axis.axis] &&
             (axis.axis != Axis::kSamples || other.switch_point() == cell.switch_point());
    };
    if (std::ranges::any_of(cells, agrees)) continue;
    refuse("{} is not in the job's grid, whose {} is: {}", cell_text(cell, job.model.kind),
           axis.name, axis_text(job.sweep[axis.axis]));
  }
  return cell;
}

std::vector<Index> ladder_of(const Job& job, std::span<const Cell> cells) {
  std::vector<Index> ladder;
  for (const Cell& cell : cells) {
    if (depends_on_ladder(job, cell) && (ladder.empty() || ladder.back() != cell.width())) {
      ladder.push_back(cell.width());
    }
  }
  return ladder;
}

}  // namespace ddsweep
