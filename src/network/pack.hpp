#pragma once

#include "network/hidden_layer.hpp"
#include "network/output_layer.hpp"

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

/// In the targets' own units.
struct Errors {
  double mse = 0;
  double trained_mse = 0;  ///< in those that it is trained in
  double error = 0;        ///< the share misclassified; NaN for regression
  Index dead_units = 0;
  std::vector<float> predictions;
};

/// Independent networks that take the same batches, and so share the work of reading them.
class Pack {
 public:
  explicit Pack(std::span<const State* const> networks);

  /// One pass over `order`, with rates for each network.
  void train_epoch(const FloatExamples& set, std::span<const std::int32_t> order, Index batch_size,
                   std::span<const Rates> rates);

  /// Keeps the predictions for the first `kept` examples.
  std::vector<Errors> evaluate(const FloatExamples& set, Index kept = 0);

  [[nodiscard]] bool is_finite(std::size_t network) const {
    return output_layers_[network].is_finite();
  }

  /// `state` must already have the network's size.
  void unpack(std::size_t network, State& state) const;

 private:
  void train_chunk(const FloatExamples& set, std::span<const std::int32_t> rows, float scale,
                   const Update& update);

  Chunk chunk_;
  HiddenLayer hidden_layer_;
  std::vector<OutputLayer> output_layers_;
  Index stride_ = 0;
  AlignedVector<float> hidden_;     // chunk x stride
  AlignedVector<float> gradients_;  // at hidden_
  AlignedVector<float> outputs_;    // of one network
};

}  // namespace ddsweep::network
