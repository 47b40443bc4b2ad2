#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/hazards.hpp"
#include "data/reading.hpp"
#include "data/split.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

// In a table nothing says that bytes are pixels, but many columns that reach high must be.
bool looks_like_images(const Table& table) {
  return table.columns >= 64 && std::ranges::any_of(table.bytes, [](char byte) {
           return static_cast<std::uint8_t>(byte) > 127;
         });
}

void check_sizes(const Reading& reading) {
  const Table& inputs = reading.train.inputs;
  if (inputs.columns == 0) refuse("no column is left to learn from");
  if (inputs.rows == 0 || (reading.test && reading.test->inputs.rows == 0)) {
    refuse("there are no examples");
  }
  if (reading.test && (reading.test->inputs.columns != inputs.columns ||
                       reading.test->labels.columns != reading.train.labels.columns)) {
    refuse("training examples have {} and {}, but test examples have {} and {}",
           counted(inputs.columns, "feature"),
           counted(reading.train.labels.columns, "label column"), reading.test->inputs.columns,
           reading.test->labels.columns);
  }
}

Index held_out_of(Index rows, double fraction) {
  const Index count = std::lround(fraction * real(rows));
  if (count < 1 || count >= rows) {
    refuse("data.test_fraction = {} leaves no test or no training example of {}", fraction,
           counted(rows, "row"));
  }
  return count;
}

Dataset split_by_seed(Unsplit unsplit) {
  const Table& inputs = unsplit.examples.inputs;
  const std::vector<std::int32_t> copies = first_copies(inputs);
  if (!are_coarse(inputs, copies)) unsplit.first_copies = copies;
  const HoldOut sides = hold_out(unsplit, 0);
  Dataset data = split_for(std::make_shared<Unsplit>(std::move(unsplit)), 0);
  data.warnings = warnings_of_copies(copies, sides);
  return data;
}

// `unsplit` has all the examples unless `test` has some.
Dataset split_once(Unsplit unsplit, Examples test) {
  if (test.size() == 0) {
    const HoldOut sides = hold_out(unsplit, 0);
    test = unsplit.examples.select(sides.test);
    unsplit.examples = unsplit.examples.select(sides.pool);
  }
  Dataset data{std::move(unsplit.examples), std::move(test)};
  HoldOut sides{std::vector<std::int32_t>(data.test.size()),
                std::vector<std::int32_t>(data.train.size())};
  std::iota(sides.pool.begin(), sides.pool.end(), 0);
  std::iota(sides.test.begin(), sides.test.end(), data.train.size());
  data.warnings = warnings_of_copies(first_copies(data.train.inputs, data.test.inputs), sides);
  if (unsplit.standardises_targets) {
    data.target_scale = standardiser_for(data.train.targets, sides.pool);
  }
  if (unsplit.standardises_inputs) {
    data.input_scale = standardiser_for(data.train.inputs, sides.pool);
  }
  for (Table* table : {&data.train.inputs, &data.test.inputs}) {
    *table = data.input_scale.scaled(std::move(*table));
  }
  if (unsplit.test_samples > 0 && unsplit.test_samples < data.test.size()) {
    warn_of_lost_classes(data.test.targets, unsplit.test_samples, data.warnings);
    data.test = data.test.slice(0, unsplit.test_samples);
  }
  return data;
}

}  // namespace

Dataset prepare(Reading reading, const DataSettings& settings) {
  check_sizes(reading);
  const Index rows = reading.train.inputs.rows;
  const bool is_by_seed = !reading.test && settings.split == Splitting::kBySeed;
  // So that the checksum does not depend on how the numbers were saved.
  if (is_by_seed) narrow(reading.train.inputs);
  const bool images = reading.byte_images || looks_like_images(reading.train.inputs);
  const Scaling scaling = settings.scale != Scaling::kAuto ? settings.scale
                          : images                         ? Scaling::kUnit
                                                           : Scaling::kStandard;
  const Examples all{{}, targets_of(reading, settings.task)};
  std::vector<std::string> notes = reading.notes;
  Unsplit unsplit{.examples = {std::move(reading.train.inputs), all.slice(0, rows).targets},
                  .held_out = reading.test ? reading.test->inputs.rows
                                           : held_out_of(rows, settings.test_fraction),
                  .test_samples = settings.test_samples,
                  .standardises_inputs = scaling == Scaling::kStandard};
  unsplit.standardises_targets =
      !all.targets.are_classes() &&
      (settings.target_scale == TargetScaling::kStandard ||
       (settings.target_scale == TargetScaling::kAuto && unsplit.standardises_inputs));
  require_test_samples(settings.test_samples, unsplit.held_out);
  Examples test;
  if (reading.test) {
    test = {std::move(reading.test->inputs), all.slice(rows, unsplit.held_out).targets};
  }

  if (scaling == Scaling::kUnit) {
    for (Table* table : {&unsplit.examples.inputs, &test.inputs}) divide_by_255(*table);
    notes.emplace_back("inputs divided by 255");
  }
  if (unsplit.standardises_inputs) notes.emplace_back("inputs standardised");
  if (unsplit.standardises_targets) notes.emplace_back("targets standardised");
  Dataset data = is_by_seed ? split_by_seed(std::move(unsplit))
                            : split_once(std::move(unsplit), std::move(test));
  data.notes = std::move(notes);
  data.layout =
      settings.shape.empty() ? reading.layout : parse_layout(settings.shape, data.shape().inputs);
  reading.coding.divides_by_255 = scaling == Scaling::kUnit;
  data.coding = std::make_shared<Coding>(std::move(reading.coding));
  return data;
}

void require_test_samples(Index wanted, Index present) {
  if (wanted <= present) return;
  refuse("data.test_samples asks for {}, but there are only {}", wanted,
         counted(present, "test example"));
}

}  // namespace ddsweep
