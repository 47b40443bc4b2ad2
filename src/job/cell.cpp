#include "ddsweep/job/cell.hpp"

#include <vector>

#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr double kAnyFinite = std::numeric_limits<double>::max();
constexpr auto kRequired = std::nullopt;
constexpr auto kEveryModel = std::nullopt;

constexpr std::array<AxisInfo, kAxisCount> kAxes{{
    {Axis::kWidth, "width", "columns of the feature matrix, bias included, or hidden units", true,
     1, 1e8, kRequired, kEveryModel},
    {Axis::kPenalty, "penalty", "weight of the squared distance from the anchor", false, 0,
     kAnyFinite, 1e-8, ModelKind::kRidge},
    {Axis::kRadius, "radius", "norm of the anchor, the point that the penalty pulls towards", false,
     0, kAnyFinite, 0, ModelKind::kRidge},
    {Axis::kSwitchPoint, "switch_point",
     "width from which weight reuse is off; also `threshold` or `never`", true, 0, 1e8, 0,
     ModelKind::kNetwork},
    {Axis::kSamples, "samples", "training examples", true, 1, 1e9, kRequired, kEveryModel},
    {Axis::kLabelNoise, "label_noise",
     "share of training labels redrawn, or deviation of noise added to regression targets", false,
     0, kAnyFinite, 0, kEveryModel},
    {Axis::kSeed, "seed", "repetition", true, 0, 1e15, 0, kEveryModel},
}};

}  // namespace

std::span<const AxisInfo> all_axes() { return kAxes; }

const AxisInfo& info(Axis axis) { return kAxes[static_cast<std::size_t>(axis)]; }

std::optional<Axis> find_axis(std::string_view name) {
  for (const AxisInfo& axis : kAxes) {
    if (axis.name == name) return axis.axis;
  }
  return std::nullopt;
}

bool has_axis(ModelKind kind, Axis axis) { return info(axis).only.value_or(kind) == kind; }

std::string value_text(double value) {
  if (value == kNever) return "never";
  return value == kAtThreshold ? "threshold" : number_text(value);
}

std::string cell_text(const Cell& cell, ModelKind kind) {
  std::vector<std::string> pairs;
  for (const AxisInfo& axis : kAxes) {
    if (!has_axis(kind, axis.axis)) continue;
    pairs.push_back(std::string(axis.name) + '=' + value_text(cell[axis.axis]));
  }
  return join(pairs, ",");
}

}  // namespace ddsweep
