#include "data/hazards.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_set>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr double kNotableShare = 0.05;  // a few repeats are in most tables, and do no harm

// The bytes of the first rows: enough to tell a share, and few enough to take a millisecond.
std::vector<std::string_view> leading_rows(const Table& table) {
  constexpr Index kMostRows = 10'000;
  constexpr Index kMostBytes = 2'000'000;
  const std::string_view all =
      table.bytes.empty() ? std::string_view(reinterpret_cast<const char*>(table.reals.data()),
                                             table.reals.size() * sizeof(double))
                          : table.bytes;
  std::vector<std::string_view> rows;
  const Index size = std::ssize(all) / std::max<Index>(table.rows, 1);
  for (Index row = 0; row < std::min(table.rows, kMostRows) && row * size < kMostBytes; ++row) {
    rows.push_back(all.substr(row * size, size));
  }
  return rows;
}

void add_repeats(const Dataset& data, std::vector<std::string>& hazards) {
  const auto train = leading_rows(data.train.inputs);
  if (train.empty()) return;
  const std::unordered_set distinct(train.begin(), train.end());
  if (const double repeated = 1 - real(std::ssize(distinct)) / real(std::ssize(train));
      repeated >= kNotableShare) {
    hazards.push_back(
        fmt::format("{:.0f}% of the training examples repeat the inputs of another, so the peak "
                    "may come before the threshold",
                    100 * repeated));
  }
  const auto test = leading_rows(data.test.inputs);
  const Index seen =
      std::ranges::count_if(test, [&](std::string_view row) { return distinct.contains(row); });
  if (const double leaked = real(seen) / real(std::ssize(test)); leaked >= kNotableShare) {
    hazards.push_back(
        fmt::format("{:.0f}% of the test examples have the inputs of a training example, which "
                    "can flatter the test loss",
                    100 * leaked));
  }
}

void add_lost_classes(const Targets& test, Index kept, std::vector<std::string>& hazards) {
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
    hazards.push_back(
        fmt::format("data.test_samples takes the first {} test examples, which lack {}; shuffle "
                    "the test examples, or use them all",
                    grouped(kept), counted(lost, "class")));
  }
}

}  // namespace

std::vector<std::string> hazards_of(const Dataset& data, Index test_samples) {
  std::vector<std::string> hazards;
  add_repeats(data, hazards);
  add_lost_classes(data.test.targets, test_samples, hazards);
  return hazards;
}

bool counts_up(const Table& table, Index column) {
  constexpr Index kLeastRows = 20;
  for (Index row = 1; row < table.rows; ++row) {
    const double value = table.at(row, column);
    if (value <= table.at(row - 1, column) || value != std::round(value)) return false;
  }
  return table.rows >= kLeastRows;
}

}  // namespace ddsweep
