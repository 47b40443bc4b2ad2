#include "data/reading.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kPlacesShown = 8;
constexpr std::size_t kNamesShown = 40;

template <typename Flat>
void reserve_table(Flat& flat, Index rows, Index columns) {
  require_room(real(rows), real(columns), sizeof(flat[0]));
  flat.reserve(rows * columns);
  prefer_huge_pages(std::as_writable_bytes(std::span(flat.data(), flat.capacity())));
}

}  // namespace

void require_room(double rows, double columns, double bytes_each) {
  const double bytes = rows * columns * bytes_each;
  if (rows >= 0x1p31 || columns >= 0x1p31 || (bytes > 1e7 && bytes > memory_for_one_input())) {
    refuse(
        "{:.0f} x {:.0f} values would take {}, and the limit is half of the {} available, and 2 "
        "billion rows",
        rows, columns, bytes_text(bytes), bytes_text(available_memory()));
  }
}

TableBuilder::TableBuilder(Index columns, Index expected_rows) : expected_rows_(expected_rows) {
  table_.columns = columns;
  reserve_table(table_.bytes, expected_rows, columns);
}

void TableBuilder::widen() {
  wide_ = true;
  reserve_table(table_.reals, expected_rows_, table_.columns);
  for (const char byte : table_.bytes) table_.reals.push_back(static_cast<std::uint8_t>(byte));
  std::string().swap(table_.bytes);
}

Table TableBuilder::finish() && {
  table_.rows =
      (std::ssize(table_.bytes) + std::ssize(table_.reals)) / std::max<Index>(table_.columns, 1);
  return std::move(table_);
}

void widen(Table& table) {
  if (table.bytes.empty()) return;
  require_room(real(table.rows), real(table.columns), sizeof(double));
  table.reals.resize(table.bytes.size());
  for (Index row = 0; row < table.rows; ++row) {
    table.read_row(row, std::span(table.reals).subspan(row * table.columns));
  }
  std::string().swap(table.bytes);
  table.divisor = 1;
}

void divide_by_255(Table& table) {
  if (!table.bytes.empty()) table.divisor = 255;
  for (double& value : table.reals) value /= 255;
}

void narrow(Table& table) {
  if (table.reals.empty() || !std::ranges::all_of(table.reals, is_byte)) return;
  TableBuilder builder(table.columns, table.rows);
  builder.add_row(table.reals);
  table = std::move(builder).finish();
}

void MissingRows::add(const std::string& place) {
  if (++count_ <= Index{kPlacesShown}) places_.push_back(place);
}

void MissingRows::settle(Missing policy, std::vector<std::string>& notes) const {
  if (count_ == 0) return;
  if (policy == Missing::kDrop) {
    return notes.push_back(fmt::format("dropped {} with missing values", counted(count_, "row")));
  }
  refuse("a value is missing or NaN in {}: {}{}. Fill them in, or set data.missing = drop",
         counted(count_, "row"), join(places_, "; "),
         count_ > Index{kPlacesShown} ? "; and more" : "");
}

void drop_missing(Labelled& pair, std::span<const Index> columns, Missing policy,
                  std::vector<std::string>& notes) {
  MissingRows missing;
  std::vector<std::int32_t> whole;
  for (std::int32_t row = 0; row < pair.inputs.rows; ++row) {
    std::string gap;
    for (const Table* table : {&pair.inputs, &pair.labels}) {
      for (Index column = 0; column < table->columns && !table->reals.empty(); ++column) {
        const double value = table->reals[row * table->columns + column];
        if (std::isfinite(value)) continue;
        gap = fmt::format(
            "row {}, {}", row,
            table == &pair.labels ? "its label" : fmt::format("column {}", columns[column]));
        if (std::isinf(value)) refuse("{} is infinite", gap);
      }
    }
    if (gap.empty()) {
      whole.push_back(row);
    } else {
      missing.add(gap);
      pair.dropped.push_back(row);
    }
  }
  missing.settle(policy, notes);
  if (std::ssize(whole) == pair.inputs.rows) return;
  pair.inputs = pair.inputs.select(whole);
  pair.labels = pair.labels.select(whole);
}

std::string columns_text(std::span<const std::string> names, Index count) {
  if (names.empty()) return fmt::format("0 to {}, with no names", count - 1);
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(names.size(), kNamesShown))) {
    shown.push_back('\'' + name + '\'');
  }
  if (names.size() > kNamesShown) shown.push_back(fmt::format("and so on to '{}'", names.back()));
  return join(shown);
}

std::vector<Index> pick_columns(std::string_view key, std::string_view list,
                                std::span<const std::string> names, Index count) {
  std::vector<Index> picked;
  if (list.empty()) return picked;
  std::unordered_multimap<std::string, Index> places;
  for (Index i = 0; i < std::ssize(names); ++i) places.emplace(lower(names[i]), i);
  std::unordered_set<Index> seen;
  const bool is_one_name = std::ranges::count(names, list) > 0;  // with a comma in it, perhaps
  for (const std::string_view item : is_one_name ? std::vector{list} : split(list, ',')) {
    if (item.empty()) continue;
    std::vector<Index> found;
    for (auto [at, end] = places.equal_range(lower(item)); at != end; ++at) {
      found.push_back(at->second);
    }
    const auto differs_in_case = [&](Index i) { return names[i] != item; };
    if (!std::ranges::all_of(found, differs_in_case)) std::erase_if(found, differs_in_case);
    const double position = to_number(item).value_or(0.5);
    if (found.size() > 1) refuse("{}: several columns are named '{}'; give a position", key, item);
    if (found.empty() && position == std::round(position) && position >= -real(count) &&
        position < real(count)) {
      found.push_back((std::lround(position) + count) % count);
    }
    if (found.empty()) {
      refuse("{}: there is no column '{}'; the columns are {}", key, item,
             columns_text(names, count));
    }
    if (seen.insert(found[0]).second) picked.push_back(found[0]);
  }
  return picked;
}

}  // namespace ddsweep
