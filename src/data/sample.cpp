#include "ddsweep/data/sample.hpp"

#include "data/formats.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {

namespace {

Index pool_rows_of(const Dataset& data) {
  return data.unsplit ? std::ssize(data.pool_rows) : data.train.size();
}

Examples from_pool(const Dataset& data, std::vector<std::int32_t> rows) {
  if (!data.unsplit) return data.train.select(rows);
  for (std::int32_t& row : rows) row = data.pool_rows[row];
  const auto& [inputs, targets] = data.unsplit->examples;
  return {data.input_scale.scaled(inputs.select(rows)), targets.select(rows)};
}

}  // namespace

Examples draw_examples(const Dataset& data, Index seed, Index count) {
  if (data.generator) {
    return gaussian_examples(*data.generator, seed, Purpose::kGaussianTrain, count);
  }
  return from_pool(data, Random(seed, Purpose::kSubset).shuffled(pool_rows_of(data), count));
}

Examples draw_validation(const Dataset& data, Index seed, Index count) {
  if (data.generator) {
    return gaussian_examples(*data.generator, seed, Purpose::kGaussianValidation, count);
  }
  if (count == 0) return from_pool(data, {});
  const auto order =
      Random(seed, Purpose::kSubset).shuffled(pool_rows_of(data), pool_rows_of(data));
  return from_pool(data, {order.rbegin(), order.rbegin() + count});
}

Targets with_label_noise(Targets targets, Index seed, double level, Purpose purpose) {
  if (level == 0) return targets;
  Random random(seed, purpose);
  for (std::int32_t& label : targets.labels) {
    const bool redrawn = random.uniform() < level;
    const auto other = static_cast<std::int32_t>(random.below(targets.outputs));
    if (redrawn) label = other;
  }
  for (double& value : targets.values) value += level * random.normal();
  return targets;
}

}  // namespace ddsweep
