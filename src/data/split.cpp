#include "data/split.hpp"

#include <algorithm>
#include <cmath>

#include "data/reading.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {
namespace {

// Stored results are matched to their data by the last bit of this arithmetic.
Standardiser standardiser_of(const auto& values, Index columns,
                             std::span<const std::int32_t> rows) {
  const double count = real(std::ssize(rows));
  std::vector<double> origin;  // measured from which, a constant column has exactly no variance
  for (Index column = 0; column < columns; ++column) origin.push_back(values.at(rows[0], column));
  std::vector<double> means(columns);
  for (const Index row : rows) {
    for (Index column = 0; column < columns; ++column) {
      means[column] += values.at(row, column) - origin[column];
    }
  }
  for (Index column = 0; column < columns; ++column) {
    means[column] = origin[column] + means[column] / count;
  }
  std::vector<double> factors(columns);
  for (const Index row : rows) {
    for (Index column = 0; column < columns; ++column) {
      const double offset = values.at(row, column) - means[column];
      factors[column] += offset * offset;
    }
  }
  for (double& factor : factors) {
    if (!std::isfinite(factor)) refuse("the values are too large to standardise");
    factor = factor > 0 ? std::sqrt(count / factor) : 0;
  }
  return {means, factors};
}

}  // namespace

Standardiser standardiser_for(const Table& inputs, std::span<const std::int32_t> rows) {
  return standardiser_of(inputs, inputs.columns, rows);
}

Standardiser standardiser_for(const Targets& targets, std::span<const std::int32_t> rows) {
  Standardiser scale = standardiser_of(targets, targets.outputs, rows);
  std::ranges::replace(scale.factors, 0, 1);
  return scale;
}

Table Standardiser::scaled(Table table) const {
  if (centres.empty()) return table;
  widen(table);
  for (auto value = table.reals.begin(); value != table.reals.end();) {
    for (Index column = 0; column < table.columns; ++column, ++value) {
      *value = scaled(*value, column);
    }
  }
  return table;
}

Targets Standardiser::centred(Targets targets) const {
  for (Index i = 0; i < std::ssize(targets.values); ++i) {
    targets.values[i] -= centre(i % targets.outputs);
  }
  return targets;
}

// Sets of copies are taken in random order, each if it still fits.
HoldOut hold_out(const Unsplit& unsplit, Index seed) {
  const Index rows = unsplit.examples.size();
  const auto first_of = [&](Index row) {
    return unsplit.first_copies.empty() ? row : unsplit.first_copies[row];
  };
  std::vector<std::int32_t> copies(rows);
  for (Index row = 0; row < rows; ++row) ++copies[first_of(row)];
  const std::vector<std::int32_t> order = Random(seed, Purpose::kTestSplit).shuffled(rows, rows);
  std::vector<bool> is_held(rows);
  Index room = unsplit.held_out;
  for (const Index row : order) {
    is_held[row] = copies[row] <= room;
    if (is_held[row]) room -= copies[row];
  }
  HoldOut sides;
  for (std::int32_t i = 0; i < rows; ++i) {
    if (is_held[first_of(order[i])]) sides.test.push_back(order[i]);
    if (!is_held[first_of(i)]) sides.pool.push_back(i);
  }
  return sides;
}

Dataset split_for(std::shared_ptr<const Unsplit> unsplit, Index seed) {
  const auto& [inputs, targets] = unsplit->examples;
  auto [test, pool] = hold_out(*unsplit, seed);
  if (test.empty()) refuse("every row has more copies than data.test_fraction holds out");
  if (unsplit->test_samples > 0) test.resize(std::min(std::ssize(test), unsplit->test_samples));
  Dataset data;
  if (unsplit->standardises_inputs) data.input_scale = standardiser_for(inputs, pool);
  if (unsplit->standardises_targets) data.target_scale = standardiser_for(targets, pool);
  data.test = {{std::ssize(test), inputs.columns}, targets.select(test)};
  Table& held = data.test.inputs;
  held.selection = std::make_shared<RowSelection>(RowSelection{unsplit, test, data.input_scale});
  if (held.is_large()) {
    held.divisor = data.input_scale.centres.empty() ? inputs.divisor : 1;
  } else {
    held = held.slice(0, held.rows);
  }
  data.unsplit = std::move(unsplit);
  data.seed = seed;
  data.pool_rows = std::move(pool);
  return data;
}

}  // namespace ddsweep
