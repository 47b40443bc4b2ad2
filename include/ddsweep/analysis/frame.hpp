// Results as the analysis sees them: one table of any number of files, filtered, with the cells
// that are still missing, and with the measures that follow from the stored ones.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// The axis along a training history, under whatever name its model gave it.
inline const Name kMoment("history.moment");

struct Record : Row {
  double moment = 0;
  bool missing = false;      ///< in a job's grid, but not yet computed
  std::uint32_t origin = 0;  ///< in Frame::headers

  [[nodiscard]] bool measured() const { return ok() && !missing; }
  [[nodiscard]] bool failed() const { return !ok(); }
  /// As it was asked for. Every record has both a width and a ratio.
  [[nodiscard]] Value at(Name axis) const;
  /// The number that that stands for.
  [[nodiscard]] double number(Name axis) const {
    return (axis == kRatio || axis == kMoment ? at(axis) : resolved[axis]).number();
  }
};

/// The records that differ only in their seed.
using Point = std::span<const Record>;

/// One that is stored, if any is, since only that knows what its words resolve to.
inline const Record& representative(Point point) {
  const auto stored = std::ranges::find(point, false, &Record::missing);
  return stored == point.end() ? point.front() : *stored;
}

/// Sorts points by `position`, and keeps those that are stored and have one. Words, ratios and
/// zipped axes leave points out of order, and two of them may be one cell.
template <typename Position>
void put_in_order(std::vector<Point>& points, const Position& position) {
  const auto key = [&](Point point) {
    const Record& record = representative(point);
    return std::pair(position(record), record.resolved.at(record.resolved.width(), 0));
  };
  std::erase_if(points, [&](Point point) {
    return representative(point).missing || std::isnan(key(point).first);
  });
  if (!std::ranges::is_sorted(points, {}, key)) std::ranges::stable_sort(points, {}, key);
  points.erase(std::ranges::unique(points, {}, key).begin(), points.end());
}

/// Width and ratio are one axis, in two units.
inline bool is_size(Name axis) { return axis == kWidth || axis == kRatio; }

struct Frame {
  std::vector<Header> headers;  ///< one for each model and data set
  std::vector<Parameter> axes;  ///< all that any record has
  /// Those of [sweep], with only one of width and ratio, and all others that were swept or differ
  /// between the files. The seed is last.
  std::vector<Name> dimensions;
  std::vector<Column> metrics;
  std::vector<Record> records;  ///< sorted, with each point's together

  [[nodiscard]] std::vector<Point> points() const;
  /// Ascending, and only those that are used.
  [[nodiscard]] std::vector<Value> values_of(Name axis) const;

  [[nodiscard]] const Parameter& axis(Name key) const;
  [[nodiscard]] const Column& metric(Name name) const;
  [[nodiscard]] bool has_axis_named(std::string_view name) const;
  [[nodiscard]] bool has_metric(Name name) const;
  [[nodiscard]] bool has_measured(Name metric) const;
  [[nodiscard]] bool has_histories() const;
  /// The test loss or, for a model that gives none, the test error or its own first measure.
  [[nodiscard]] Name main_metric() const;
  /// Both refuse an unknown name, and offer the known ones.
  [[nodiscard]] Name axis_named(std::string_view name) const;
  [[nodiscard]] Name metric_named(std::string_view name) const;

  [[nodiscard]] bool are_zipped(Name first, Name second) const;
  /// Whether the two are zipped, or one decides whether the other is used. Such axes are not
  /// crossed, so they share one legend.
  [[nodiscard]] bool are_tied(Name first, Name second) const;

  /// Restores the order after cells have changed, and keeps one record for each.
  void sort_records();
};

struct Selection {
  std::vector<std::string> where;  ///< "seed=0,1" or "width=100..4000"; all must hold
  bool history = false;            ///< a record for each stored snapshot
  /// Keeps, of the cells that differ only along these axes, the one with the least of a column.
  std::string best{};
  std::string by{};
};

struct NamedResults {
  std::string name;
  Results results;
};

/// Whatever differs between the files is an axis.
Frame make_frame(std::vector<NamedResults> files, const Selection& selection = {});
Frame make_frame(Results results, const Selection& selection = {});

/// Whether a selection could choose by leave-one-out between several penalties.
bool can_choose_penalty(const Frame& frame);

/// Exact formulas are for the mean over seeds, and the median lies well below it near the peak.
inline bool is_expectation(Name metric) { return metric->starts_with("exact_"); }

/// Whether a metric is a result, and does not merely restate a cell's size.
inline bool is_outcome(Name metric) { return metric != kParameters && metric != kThreshold; }

}  // namespace ddsweep
