#include "ddsweep/data/sample.hpp"

#include "data/formats.hpp"
#include "ddsweep/core/random.hpp"

namespace ddsweep {

Examples draw_examples(const Dataset& data, Index seed, Index count) {
  if (data.teacher_noise) {
    return gaussian_examples(data.shape().inputs, *data.teacher_noise, seed, false, count);
  }
  std::vector<std::int32_t> rows =
      Random(seed, Purpose::kSubset)
          .shuffled(data.unsplit ? std::ssize(data.pool_rows) : data.train.size(), count);
  if (!data.unsplit) return data.train.select(rows);
  for (std::int32_t& row : rows) row = data.pool_rows[row];
  const auto& [inputs, targets] = data.unsplit->examples;
  return {data.input_scale.scaled(inputs.select(rows)), targets.select(rows)};
}

Targets with_label_noise(Targets targets, Index seed, double level) {
  if (level == 0) return targets;
  Random random(seed, Purpose::kNoisyLabels);
  for (std::int32_t& label : targets.labels) {
    const bool redrawn = random.uniform() < level;
    const auto other = static_cast<std::int32_t>(random.below(targets.outputs));
    if (redrawn) label = other;
  }
  for (double& value : targets.values) value += level * random.normal();
  return targets;
}

}  // namespace ddsweep
