#include "ddsweep/store/results.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/job/options.hpp"

namespace ddsweep {
namespace {

constexpr const char* kLadderKey = "ladder of reused widths";

std::string ladder_text(std::span<const Index> ladder) {
  return axis_text(std::vector<double>(ladder.begin(), ladder.end()));
}

std::vector<Difference> conflicts(const Header& first, const Header& second) {
  std::vector<Difference> found;
  const auto compare_section = [&](std::string_view section) {
    std::ranges::move(differences(first.job, second.job, section), std::back_inserter(found));
  };
  compare_section("model.");
  compare_section("network.");
  // Only the numbers identify data. Its settings are shown to explain why they differ.
  if (first.data_checksum != second.data_checksum) {
    found.push_back(
        {"data checksum", first.data_checksum.substr(0, 16), second.data_checksum.substr(0, 16)});
    compare_section("data.");
  }
  const auto [left, right] = std::ranges::mismatch(first.ladder, second.ladder);
  if (left != first.ladder.end() && right != second.ladder.end()) {
    found.push_back({kLadderKey, ladder_text(first.ladder), ladder_text(second.ladder)});
  }
  return found;
}

// Gives `results` exactly the columns of `layout`, which has all of its own.
void adopt_columns(Results& results, const std::vector<Column>& layout) {
  if (std::ranges::equal(results.columns, layout, {}, &Column::name, &Column::name)) return;
  std::vector<std::optional<std::size_t>> sources;
  for (const Column& column : layout) sources.push_back(results.find_column(column.name));
  for (Row& row : results.rows) {
    std::vector<double> values;
    for (const auto source : sources) values.push_back(source ? row.values[*source] : kNotMeasured);
    row.values = std::move(values);
  }
  results.columns = layout;
}

// Of two rows for a cell, keeps the older numbers and adds what only the newer one measured.
void combine(Row& older, Row&& newer) {
  if (!older.ok()) {
    older = std::move(newer);
  } else if (newer.ok()) {
    for (std::size_t i = 0; i < older.values.size(); ++i) {
      if (std::isnan(older.values[i])) older.values[i] = newer.values[i];
    }
    if (older.history.empty()) older.history = std::move(newer.history);
    if (older.predictions.size() < newer.predictions.size()) {
      older.predictions = std::move(newer.predictions);
    }
  }
}

std::vector<Row> united(std::vector<Row> older, std::vector<Row> newer) {
  if (older.empty()) return newer;
  std::vector<Row> rows;
  rows.reserve(older.size() + newer.size());
  auto next = newer.begin();
  for (Row& row : older) {
    for (; next != newer.end() && next->cell < row.cell; ++next) rows.push_back(std::move(*next));
    if (next != newer.end() && next->cell == row.cell) combine(row, std::move(*next++));
    rows.push_back(std::move(row));
  }
  std::move(next, newer.end(), std::back_inserter(rows));
  return rows;
}

}  // namespace

std::optional<std::size_t> Results::find_column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? std::nullopt
                                : std::optional<std::size_t>(found - columns.begin());
}

void Results::absorb(Results other, std::string_view name, std::string_view other_name) {
  if (columns.empty() ||
      ((rows.empty() || other.rows.empty()) && !is_same_experiment(header, other.header))) {
    if (rows.empty() && (!other.rows.empty() || other.header.started >= header.started)) {
      *this = std::move(other);
    }
    return;
  }
  require_same_experiment(header, other.header, name, other_name);
  for (const Column& column : other.columns) {
    if (const auto known = find_column(column.name)) {
      columns[*known].integer = columns[*known].integer || column.integer;
      continue;
    }
    std::vector<Column> wider = columns;
    wider.push_back(column);
    adopt_columns(*this, wider);
  }
  adopt_columns(other, columns);
  if (other.header.started >= header.started) {
    std::swap(header, other.header);
  } else {
    rows.swap(other.rows);
  }
  rows = united(std::move(rows), std::move(other.rows));
  header.updated = std::max(header.updated, other.header.updated);
  if (other.header.ladder.size() > header.ladder.size()) header.ladder = other.header.ladder;
  if (other.header.kept_targets.size() > header.kept_targets.size()) {
    header.kept_targets = other.header.kept_targets;
  }
}

bool Results::is_complete(const Row& row, const Header& run) const {
  const MeasureSettings& wanted = run.job.measure;
  const auto has = [&](std::string_view name) {
    const auto column = find_column(name);
    return column && !std::isnan(row.values[*column]);
  };
  return row.ok() && (!wanted.diagnostics || has("loo_mse")) &&
         (!wanted.theory || row.cell.radius() > 0 || has("sample_predicted_mse")) &&
         (!wanted.solver || has("solver")) && (!wanted.history || !row.history.empty()) &&
         std::ssize(row.predictions) >= wanted.predictions * run.shape.outputs;
}

std::vector<Cell> Results::missing(std::span<const Cell> cells, const Header& run) const {
  std::vector<Cell> absent;
  auto row = rows.begin();
  for (const Cell& cell : cells) {
    while (row != rows.end() && row->cell < cell) ++row;
    if (row == rows.end() || row->cell != cell || !is_complete(*row, run)) absent.push_back(cell);
  }
  return absent;
}

Results part_of(const Header& header, const std::vector<Column>& columns, std::vector<Row> rows) {
  Results part{header, columns, std::move(rows)};
  part.header.updated = unix_seconds();
  std::ranges::sort(part.rows, {}, &Row::cell);
  Index top_rung = 0;
  for (const Row& row : part.rows) {
    if (row.ok() && depends_on_ladder(header.job, row.cell)) top_rung = row.cell.width();
  }
  std::erase_if(part.header.ladder, [&](Index width) { return width > top_rung; });
  return part;
}

bool is_same_experiment(const Header& first, const Header& second) {
  return conflicts(first, second).empty();
}

std::string differences_text(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name) {
  std::string lines;
  for (const Difference& difference : conflicts(first, second)) {
    const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
    lines += fmt::format("\n  {}: {} in {}, but {} in {}", difference.key, shown(difference.first),
                         first_name, shown(difference.second), second_name);
    if (difference.key == kLadderKey) {
      lines +=
          "\n  (a grown network depends on every width below it, so only wider ones can be added)";
    }
  }
  return lines;
}

void require_same_experiment(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name) {
  if (const std::string lines = differences_text(first, second, first_name, second_name);
      !lines.empty()) {
    refuse("{} and {} are different experiments:{}", first_name, second_name, lines);
  }
}

}  // namespace ddsweep
