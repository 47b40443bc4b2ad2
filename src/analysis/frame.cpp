#include "ddsweep/analysis/frame.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/derived.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

auto point_key(const Record& record) {
  return std::pair(record.cell.with(Axis::kSeed, 0), record.epoch);
}

std::vector<Record> with_missing_cells(Results& results) {
  const Header& header = results.header;
  const std::vector<Cell> grid = cells_of(header.job, header.shape);
  std::vector<Record> records;
  records.reserve(std::max(grid.size(), results.rows.size()));
  auto next = grid.begin();
  const auto add_missing_before = [&](const Row* row) {
    for (; next != grid.end() && (row == nullptr || *next <= row->cell); ++next) {
      if (row != nullptr && *next == row->cell) continue;
      Record record{{*next, std::vector(results.columns.size(), kNotMeasured)}, 0, true};
      record.values[kParameters] =
          real(parameter_count(header.job.model.kind, next->width(), header.shape));
      records.push_back(std::move(record));
    }
  };
  for (Row& row : results.rows) {
    add_missing_before(&row);
    records.push_back({std::move(row)});
  }
  add_missing_before(nullptr);
  return records;
}

void expand_histories(Frame& frame) {
  std::vector<Record> records;
  for (const Record& record : frame.records) {
    for (const Snapshot& snapshot : record.history) {
      Record& entry =
          records.emplace_back(Record{{record.cell, {record.values[kParameters]}}, snapshot[0]});
      entry.values.insert(entry.values.end(), snapshot.begin() + 1, snapshot.end());
    }
  }
  if (records.empty()) {
    refuse("these results have no training histories; run with measure.history = true");
  }
  std::ranges::stable_sort(records, {}, point_key);
  frame.records = std::move(records);
  frame.metrics.resize(kHistoryFields.size());
  frame.dimensions.insert(frame.dimensions.end() - 1, Dimension::epoch());
}

void keep_where(Frame& frame, std::string_view condition) {
  const auto sides = split(condition, '=');
  if (sides.size() != 2) refuse("write it as AXIS=VALUES, like penalty=1e-8,1 or width=100..4000");
  const Dimension dimension = frame.dimension(sides[0]);
  // A plain range is an interval here, and not a list of whole numbers.
  const std::size_t dots = sides[1].find("..");
  const auto least = to_number(trim(sides[1].substr(0, dots)));
  const auto most =
      dots == std::string_view::npos ? std::nullopt : to_number(trim(sides[1].substr(dots + 2)));
  const auto listed = least && most ? std::vector<double>()
                                    : parse_axis(dimension.axis().value_or(Axis::kSeed), sides[1]);
  const std::vector<double> present = frame.values_of(dimension);
  std::erase_if(frame.records, [&](const Record& record) {
    const double value = record.at(dimension);
    if (listed.empty()) return value < *least || value > *most;
    const bool at_threshold =
        listed.front() == kAtThreshold &&
        value ==
            real(threshold_width(ModelKind::kNetwork, record.cell.samples(), frame.header.shape));
    return !at_threshold && !std::ranges::binary_search(listed, value);
  });
  if (frame.records.empty()) {
    refuse("no cell matches; {} has: {}", dimension.name(), axis_text(present));
  }
}

void keep_best_penalties(Frame& frame, const std::string& estimate) {
  if (estimate != "loo_mse" && estimate != "gcv_mse") {
    refuse("choose the penalty by loo_mse or gcv_mse, not '{}'", estimate);
  }
  if (!frame.has_metric(estimate)) {
    refuse("these results have no {}; run with measure.diagnostics = true", estimate);
  }
  const std::size_t score = frame.metric(estimate);
  const std::size_t chosen =
      frame.add_metric({"chosen_penalty", "the penalty with the least " + estimate});
  std::map<Cell, Record> best;
  for (Record& record : frame.records) {
    record.values[chosen] = std::exchange(record.cell[Axis::kPenalty], 0);
    // A choice among only some of the penalties would pass for the real one.
    record.missing = record.missing || (record.ok() && std::isnan(record.values[score]));
    const auto [place, is_new] = best.try_emplace(record.cell, record);
    Record& kept = place->second;
    if (!is_new && kept.measured() &&
        (!record.measured() || record.values[score] < kept.values[score])) {
      kept = std::move(record);
    }
  }
  frame.records.clear();
  for (auto& [cell, record] : best) frame.records.push_back(std::move(record));
  std::erase(frame.dimensions, Axis::kPenalty);
}

}  // namespace

std::vector<Point> Frame::points() const {
  std::vector<Point> all;
  for (auto first = records.begin(), end = first; first != records.end(); first = end) {
    end = std::find_if(first, records.end(),
                       [&](const Record& other) { return point_key(other) != point_key(*first); });
    all.emplace_back(first, end);
  }
  return all;
}

std::vector<double> Frame::values_of(Dimension dimension) const {
  std::set<double> values;
  for (const Record& record : records) values.insert(values.end(), record.at(dimension));
  return {values.begin(), values.end()};
}

bool Frame::has_metric(std::string_view name) const {
  return std::ranges::count(metrics, name, &Column::name) > 0;
}

std::size_t Frame::metric(std::string_view name) const {
  if (has_metric(name)) return std::ranges::find(metrics, name, &Column::name) - metrics.begin();
  std::vector<std::string> names;
  for (const Column& column : metrics) names.push_back(column.name);
  refuse("these results have no metric '{}'; they have: {}", name, join(names));
}

Dimension Frame::dimension(std::string_view name) const {
  std::vector<std::string> names;
  for (const Dimension known : dimensions) {
    if (names.emplace_back(known.name()) == name) return known;
  }
  refuse("these results have no axis '{}'; they have: {}", name, join(names));
}

std::size_t Frame::add_metric(Column column) {
  metrics.push_back(std::move(column));
  for (Record& record : records) record.values.push_back(kNotMeasured);
  return metrics.size() - 1;
}

Frame make_frame(Results results, const Selection& selection) {
  Frame frame{results.header, {}, results.columns, with_missing_cells(results)};
  for (const AxisInfo& axis : all_axes()) {
    if (has_axis(frame.header.job.model.kind, axis.axis)) frame.dimensions.emplace_back(axis.axis);
  }
  if (selection.history) expand_histories(frame);
  for (const std::string& condition : selection.where) {
    located("--where " + condition, [&] { keep_where(frame, condition); });
  }
  add_exact_risk(frame);
  if (selection.penalty_by) keep_best_penalties(frame, *selection.penalty_by);
  add_bias_and_variance(frame);
  return frame;
}

}  // namespace ddsweep
