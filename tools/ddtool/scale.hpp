#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ddsweep {

struct Tick {
  double value;
  std::string label;
};

/// One axis of a chart.
struct Scale {
  std::string label;
  bool log = false;
  double least = 0;
  double most = 1;
  double zero_at = 0;  ///< where a log scale shows zero, a step before its least other value
  std::vector<std::string> names{};  ///< of the positions 0, 1 and so on, for an axis of words

  /// Where to draw a value: itself, unless it is zero on a log scale.
  [[nodiscard]] double place(double value) const;
  /// From 0 at `least` to 1 at `most`.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] double at_share(double share) const;
  /// At most about `count` round values.
  [[nodiscard]] std::vector<Tick> ticks(int count) const;
  /// As many of those as have room side by side, on a line of so many letters.
  [[nodiscard]] std::vector<Tick> ticks_along(int count, double letters) const;
};

/// For what was measured. A log scale reaches no lower than `floor`.
Scale value_scale(std::string label, std::span<const double> values, bool log, double floor);

/// For the values of an axis: logarithmic, unless told, if they crowd at the low end.
Scale position_scale(std::string label, std::vector<double> values, std::optional<bool> log);

Scale named_scale(std::string label, std::vector<std::string> names);

/// Up to `most` evenly spaced places below `count`, with the first and the last.
std::vector<std::size_t> spread_over(std::size_t count, std::size_t most);

}  // namespace ddsweep
