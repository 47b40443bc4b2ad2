#pragma once

#include "network/hidden_layer.hpp"

namespace ddsweep::network {

/// One network's linear output layer. Its outputs are padded to whole vectors.
class OutputLayer {
 public:
  explicit OutputLayer(const State& network);

  [[nodiscard]] Index width() const { return width_; }
  /// Divergence anywhere in a network reaches its output bias within a step.
  [[nodiscard]] bool is_finite() const;

  void forward(Rows<const float> hidden, Index rows, Rows<float> outputs) const;

  /// Learns from the gradients at the outputs, and writes those at the activations. That may spill
  /// up to a vector past its own units, so networks must take their turns from left to right.
  void backward(Rows<const float> hidden, Index rows, Rows<const float> at_outputs,
                Rows<float> at_hidden, const Update& update, float step);

  void unpack(State& state) const;

 private:
  Index width_;
  Index outputs_;
  Index stride_;
  AlignedVector<float> weights_;  // (width + 1) x stride
  AlignedVector<float> velocity_;
  AlignedVector<float> transposed_;  // outputs x padded width, and then a row of zeros
};

}  // namespace ddsweep::network
