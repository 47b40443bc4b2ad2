#include "ddsweep/store/results.hpp"

#include <algorithm>

#include "ddsweep/core/environment.hpp"

namespace ddsweep {
namespace {

// Of two rows for a cell, keeps the older numbers and adds what only the newer one measured.
void combine(Row& older, Row&& newer) {
  if (!older.ok()) {
    older = std::move(newer);
  } else if (newer.ok()) {
    older.values.fill_from(newer.values);
    if (older.details->history.size() < newer.details->history.size()) {
      older.details.edit().history = newer.details->history;
    }
    if (older.details->predictions.size() < newer.details->predictions.size()) {
      older.details.edit().predictions = newer.details->predictions;
      older.details.edit().targets = newer.details->targets;
    }
    if (older.provenance == newer.provenance) return;
    Provenance both = *older.provenance;
    for (const auto& [key, count] : newer.provenance->measures) {
      both.measures[key] = std::max(both.measures[key], count);
    }
    older.provenance = Interned(std::move(both));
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

// Rows are large, so each is moved only once.
std::vector<Row> sorted_by_cell(std::vector<Row> rows) {
  std::vector<std::pair<Cell, Row*>> order;
  order.reserve(rows.size());
  for (Row& row : rows) order.emplace_back(row.cell, &row);
  std::ranges::sort(order, {}, &std::pair<Cell, Row*>::first);
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const auto& [cell, row] : order) sorted.push_back(std::move(*row));
  return sorted;
}

// A part that recorded a whole ladder would refuse jobs that differ only above its rows.
Ladders ladders_below(const Ladders& ladders, std::span<const Row> rows) {
  Ladders reached;
  for (const Row& row : ladders.empty() ? rows.first(0) : rows) {
    const auto ladder = ladders.find(row.resolved.setting());
    if (!row.ok() || ladder == ladders.end() || row.resolved.width() > ladder->second.back()) {
      continue;
    }
    std::vector<Index>& part = reached[ladder->first];
    while (part.empty() || part.back() < row.resolved.width()) {
      part.push_back(ladder->second[part.size()]);
    }
  }
  return reached;
}

}  // namespace

void add_columns(std::vector<Column>& columns, std::span<const Column> more) {
  for (const Column& column : more) {
    const auto known = std::ranges::find(columns, column.name, &Column::name);
    if (known == columns.end()) {
      columns.push_back(column);
    } else {
      known->integer = known->integer || column.integer;
    }
  }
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
  unite(std::move(other));
}

void Results::unite(Results other) {
  add_columns(columns, other.columns);
  if (other.header.started >= header.started) {
    std::swap(header, other.header);
  } else {
    rows.swap(other.rows);
  }
  rows = united(std::move(rows), std::move(other.rows));
  header.updated = std::max(header.updated, other.header.updated);
  header.unite(other.header);
}

std::vector<Cell> Results::missing(std::span<const Cell> cells, const Job& job) const {
  const MeasureCounts wanted = measures_of(job);
  std::vector<Cell> absent;
  auto row = rows.begin();
  for (const Cell& cell : cells) {
    while (row != rows.end() && row->cell < cell) ++row;
    if (row == rows.end() || row->cell != cell || !row->is_complete(wanted)) absent.push_back(cell);
  }
  return absent;
}

Results part_of(const Header& header, const std::vector<Column>& columns, std::vector<Row> rows) {
  Results part{header, columns, sorted_by_cell(std::move(rows))};
  Values::Names known;
  for (const Row& row : header.job.schema->is_open ? std::span(part.rows) : std::span<Row>()) {
    if (std::exchange(known, row.values.names()) == row.values.names()) continue;
    for (const Name name : *known) {
      add_columns(part.columns, std::array{Column{name, "reported by the model"}});
    }
  }
  part.header.updated = unix_seconds();
  part.header.ladders = ladders_below(header.ladders, part.rows);
  return part;
}

}  // namespace ddsweep
