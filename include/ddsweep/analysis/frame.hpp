// Results as the analysis sees them: filtered, with the cells that are still missing, and with the
// measures that follow from the stored ones.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// An axis or, in a frame of training histories, the epoch.
class Dimension {
 public:
  Dimension(Axis axis) : axis_(axis) {}  // NOLINT(google-explicit-constructor): it is one
  static Dimension epoch() { return {}; }

  [[nodiscard]] std::optional<Axis> axis() const { return axis_; }
  [[nodiscard]] std::string name() const {
    return axis_ ? std::string(info(*axis_).name) : "epoch";
  }
  bool operator==(const Dimension&) const = default;

 private:
  Dimension() = default;
  std::optional<Axis> axis_;
};

struct Record : Row {
  double epoch = 0;
  bool missing = false;  ///< in the job's grid, but not yet computed

  [[nodiscard]] bool measured() const { return ok() && !missing; }
  [[nodiscard]] double at(Dimension dimension) const {
    return dimension.axis() ? cell[*dimension.axis()] : epoch;
  }
};

/// The records that differ only in their seed.
using Point = std::span<const Record>;

struct Frame {
  Header header;
  std::vector<Dimension> dimensions;  ///< the seed is last
  std::vector<Column> metrics;
  std::vector<Record> records;  ///< sorted by the dimensions

  [[nodiscard]] std::vector<Point> points() const;
  /// Ascending.
  [[nodiscard]] std::vector<double> values_of(Dimension dimension) const;

  [[nodiscard]] bool has_metric(std::string_view name) const;
  /// Both refuse an unknown name, and offer the known ones.
  [[nodiscard]] std::size_t metric(std::string_view name) const;
  [[nodiscard]] Dimension dimension(std::string_view name) const;

  /// Returns its position. Every record has it as not measured.
  std::size_t add_metric(Column column);
};

struct Selection {
  std::vector<std::string> where;  ///< "penalty=1e-8,1" or "width=100..4000"; all must hold
  bool history = false;            ///< a record for each stored epoch
  /// Keeps, of each cell's penalties, the one with the least of this estimate.
  std::optional<std::string> penalty_by;
};

Frame make_frame(Results results, const Selection& selection = {});

}  // namespace ddsweep
