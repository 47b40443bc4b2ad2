// Examples as networks read them, and how far outputs are from their targets.
#pragma once

#include "ddsweep/dense/product.hpp"
#include "ddsweep/sparse/inputs.hpp"
#include "network/architecture.hpp"
#include "network/optimizer.hpp"

namespace ddsweep::network {

/// Examples in the forms that training reads. They must outlive it.
struct FloatExamples {
  FloatExamples(const Examples& examples, const Standardiser& target_scale, bool sparse);

  [[nodiscard]] Index size() const { return inputs.rows(); }

  Inputs inputs;
  const Targets& truth;
  const Standardiser& scale;
  Index stride;                  ///< the outputs, padded to whole vectors
  AlignedVector<float> targets;  ///< size x stride, standardised
};

/// Means over a set of examples. Under cross-entropy, the outputs are probabilities.
struct Errors {
  /// Adds the shares of some rows, and keeps the predictions for the set's first `kept`.
  void add(const FloatExamples& set, RowRange rows, Rows<const float> outputs, Loss loss,
           Index kept);
  /// Turns the sums into means, once all rows are added.
  void finish(const FloatExamples& set, Loss loss);

  double mse = 0;            ///< in the targets' own units
  double cross_entropy = 0;  ///< NaN under the squared loss
  double trained_loss = 0;   ///< the one that is minimised, in the units that it is trained in
  double error = 0;          ///< the share misclassified; NaN for regression
  std::vector<float> predictions;
  std::vector<Index> dead_units;  ///< in each hidden layer, if they were counted
};

}  // namespace ddsweep::network
