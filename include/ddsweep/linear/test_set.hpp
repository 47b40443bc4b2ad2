#pragma once

#include "ddsweep/data/source.hpp"
#include "ddsweep/linear/answers.hpp"

namespace ddsweep {

/// The test examples, which all tasks on one data set share. Linear fits only centre their targets:
/// a factor would pass through the fit, and losses are wanted in the targets' own units.
struct TestSet {
  explicit TestSet(const Dataset& data)
      : inputs(data.test.inputs, is_sparse(data.test.inputs)),
        density(inputs.density()),
        answers(data.target_scale.centred(data.test.targets), data.test.size()),
        head(data.test.slice(0, std::min<Index>(data.test.size(), 32))),
        head_inputs(head.inputs, inputs.prefers_sparse()),
        centres(data.target_scale.centres) {}

  static const TestSet& of(const SharedData& data) { return data.derived<TestSet>({}, data); }

  Inputs inputs;
  double density;
  Answers answers;
  Examples head;  ///< a few examples, on which to try float32
  Inputs head_inputs;
  std::vector<double> centres;  ///< to add to predictions; empty if they are zero
};

}  // namespace ddsweep
