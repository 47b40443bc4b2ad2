#include "data/hazards.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include "data/reading.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/parallel.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

std::string_view row_bytes(const Table& table, Index row) {
  if (!table.bytes.empty()) return {&table.bytes[row * table.columns], std::size_t(table.columns)};
  return {reinterpret_cast<const char*>(&table.reals[row * table.columns]),
          table.columns * sizeof(double)};
}

double entropy_of(const Table& table, Index column) {
  std::unordered_map<double, double> shares;
  for (Index row = 0; row < table.rows; ++row) {
    shares[table.at(row, column)] += 1 / real(table.rows);
  }
  double entropy = 0;
  for (const auto& [value, share] : shares) entropy -= share * std::log(share);
  return entropy;
}

bool is_named_id(std::string_view name) {
  const std::string word = lower(name);
  return word.substr(word.find_last_of(" _.-") + 1) == "id" || name.ends_with("Id") ||
         name.ends_with("ID");
}

}  // namespace

std::vector<std::int32_t> first_copies(const Table& table, const Table& more) {
  if (more.rows > 0 && table.bytes.empty() != more.bytes.empty()) {
    Table wide = table.bytes.empty() ? more : table;
    widen(wide);
    return table.bytes.empty() ? first_copies(table, wide) : first_copies(wide, more);
  }
  const auto bytes_of = [&](Index row) {
    return row < table.rows ? row_bytes(table, row) : row_bytes(more, row - table.rows);
  };
  std::vector<std::pair<std::size_t, std::int32_t>> hashes(table.rows + more.rows);
  parallel_rows(std::ssize(hashes), table.columns, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) {
      hashes[row] = {std::hash<std::string_view>()(bytes_of(row)), row};
    }
  });
  std::ranges::sort(hashes);
  std::vector<std::int32_t> firsts(hashes.size());
  auto run = hashes.begin();
  for (auto own = hashes.begin(); own != hashes.end(); ++own) {
    if (run->first != own->first) run = own;
    firsts[own->second] = std::find_if(run, own, [&](const auto& other) {
                            return bytes_of(other.second) == bytes_of(own->second);
                          })->second;
  }
  return firsts;
}

// Among n independent rows, copies are rare unless the columns allow fewer than n^2 likely ones.
bool are_coarse(const Table& inputs, std::span<const std::int32_t> copies) {
  Index distinct = 0;
  for (Index row = 0; row < inputs.rows; ++row) distinct += copies[row] == row ? 1 : 0;
  if (2 * distinct >= inputs.rows) return false;
  double room = 2 * std::log(real(inputs.rows));
  for (Index column = 0; column < inputs.columns && room > 0; ++column) {
    const double entropy = entropy_of(inputs, column);
    // A column that nearly tells the distinct rows apart by itself, as a measurement does.
    if (distinct > 50 && inputs.columns > 1 && std::exp(entropy) > 0.8 * real(distinct)) {
      return false;
    }
    room -= entropy;
  }
  return room > 0;
}

std::vector<std::string> warnings_of_copies(std::span<const std::int32_t> copies,
                                            const HoldOut& sides) {
  constexpr double kNotableShare = 0.05;  // a few repeats are in most tables, and do no harm
  std::vector<bool> is_in_pool(copies.size());
  for (const Index row : sides.pool) is_in_pool[copies[row]] = true;
  std::vector<std::string> warnings;
  if (const double repeated =
          1 - real(std::ranges::count(is_in_pool, true)) / real(std::ssize(sides.pool));
      repeated >= kNotableShare) {
    warnings.push_back(
        fmt::format("{:.0f}% of the training examples repeat the inputs of another, so the peak "
                    "may come before the threshold",
                    100 * repeated));
  }
  if (const Index seen = std::ranges::count_if(
          sides.test, [&](Index row) { return bool{is_in_pool[copies[row]]}; });
      seen > 0) {
    warnings.push_back(fmt::format(
        "{:.3g}% of the test examples ({} of {}) have the inputs of a training example, "
        "which can flatter the test loss",
        100 * real(seen) / real(std::ssize(sides.test)), grouped(seen),
        grouped(std::ssize(sides.test))));
  }
  return warnings;
}

void warn_of_lost_classes(const Targets& test, Index kept, std::vector<std::string>& warnings) {
  constexpr double kTooManyToMiss = 10;  // by chance, one time in 20,000
  if (!test.are_classes()) return;
  std::vector<double> expected(test.outputs);
  for (const std::int32_t label : test.labels) {
    expected[label] += real(kept) / real(std::ssize(test.labels));
  }
  for (const std::int32_t label : std::span(test.labels).first(kept)) expected[label] = 0;
  if (const Index lost =
          std::ranges::count_if(expected, [](double count) { return count >= kTooManyToMiss; });
      lost > 0) {
    warnings.push_back(
        fmt::format("data.test_samples takes the first {} test examples, which lack {}; shuffle "
                    "the test examples, or use them all",
                    grouped(kept), counted(lost, "class")));
  }
}

bool looks_like_id(const Table& inputs, Index column, std::string_view name) {
  constexpr Index kLeastRows = 20;
  if (inputs.rows < kLeastRows || inputs.columns == 1) return false;
  std::vector<double> values;
  for (Index row = 0; row < inputs.rows; ++row) {
    const double value = inputs.at(row, column);
    if (value != std::round(value) || (row > 0 && value == values.back())) return false;
    values.push_back(value);
  }
  const bool is_in_order =
      std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
  const auto [least, most] = std::ranges::minmax(values);
  if (!is_in_order && !is_named_id(name) && most - least >= 2 * real(inputs.rows)) return false;
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

void refuse_id(const Table& inputs, Index column, Index place, std::string_view name) {
  if (!looks_like_id(inputs, column, name)) return;
  refuse(
      "column {} gives each row its own number, like an id, from which a model can learn the order "
      "of the file; add it to data.ignore or, if it is a real input, to data.keep",
      name.empty() ? std::to_string(place) : fmt::format("'{}'", name));
}

}  // namespace ddsweep
