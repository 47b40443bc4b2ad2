#pragma once

#include "ddsweep/linear/answers.hpp"

namespace ddsweep {

/// The test examples, which all tasks on one data set share.
struct TestSet {
  explicit TestSet(const Dataset& data)
      : inputs(data.test.inputs, is_sparse(data.test.inputs)),
        density(inputs.density()),
        answers(data.test.targets, data.test.size()),
        head(data.test.slice(0, std::min<Index>(data.test.size(), 32))),
        head_inputs(head.inputs, inputs.prefers_sparse()) {}

  Inputs inputs;
  double density;
  Answers answers;
  Examples head;  ///< a few examples, on which to try float32
  Inputs head_inputs;
};

}  // namespace ddsweep
