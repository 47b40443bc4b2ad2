#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

enum class ModelKind : std::uint8_t { kRidge, kNetwork };

inline std::string_view kind_name(ModelKind kind) {
  return kind == ModelKind::kRidge ? "ridge" : "network";
}

/// In the order that cells sort by.
enum class Axis : std::uint8_t {
  kWidth,
  kPenalty,
  kRadius,
  kSwitchPoint,
  kSamples,
  kLabelNoise,
  kSeed,
};

inline constexpr std::size_t kAxisCount = 7;

/// The two words that `switch_point` takes. A cell never holds kAtThreshold, only what it means.
inline constexpr double kNever = std::numeric_limits<double>::infinity();
inline constexpr double kAtThreshold = -1;

struct AxisInfo {
  Axis axis;
  std::string_view name;
  std::string_view meaning;
  bool integer;
  double least;
  double most;
  std::optional<double> fallback;  ///< none if the job must give the axis
  std::optional<ModelKind> only;
};

std::span<const AxisInfo> all_axes();
const AxisInfo& info(Axis axis);
std::optional<Axis> find_axis(std::string_view name);
bool has_axis(ModelKind kind, Axis axis);

/// A switch point is whole, but needs a real number to be `never`.
inline bool is_stored_whole(const AxisInfo& axis) {
  return axis.integer && axis.axis != Axis::kSwitchPoint;
}

/// One `T` for each axis.
template <typename T>
struct PerAxis {
  std::array<T, kAxisCount> values{};

  T& operator[](Axis axis) { return values[static_cast<std::size_t>(axis)]; }
  const T& operator[](Axis axis) const { return values[static_cast<std::size_t>(axis)]; }
  auto operator<=>(const PerAxis&) const = default;
  void serialize(auto& archive) { archive(values); }
};

/// One value of each axis. The axes that a model lacks are zero.
struct Cell : PerAxis<double> {
  [[nodiscard]] Index width() const { return static_cast<Index>((*this)[Axis::kWidth]); }
  [[nodiscard]] double penalty() const { return (*this)[Axis::kPenalty]; }
  [[nodiscard]] double radius() const { return (*this)[Axis::kRadius]; }
  [[nodiscard]] double switch_point() const { return (*this)[Axis::kSwitchPoint]; }
  [[nodiscard]] Index samples() const { return static_cast<Index>((*this)[Axis::kSamples]); }
  [[nodiscard]] double label_noise() const { return (*this)[Axis::kLabelNoise]; }
  [[nodiscard]] Index seed() const { return static_cast<Index>((*this)[Axis::kSeed]); }

  /// Whether this network is a rung of the ladder, and so depends on the widths below it.
  [[nodiscard]] bool reuses_weights() const { return (*this)[Axis::kWidth] < switch_point(); }

  [[nodiscard]] Cell with(Axis axis, double value) const {
    Cell other = *this;
    other[axis] = value;
    return other;
  }
};

/// A value as a job file would spell it.
std::string value_text(double value);

/// "width=53,seed=0,…", as `--cell` takes it.
std::string cell_text(const Cell& cell, ModelKind kind);

}  // namespace ddsweep
