#pragma once

#include "network/kernels.hpp"
#include "network/weights.hpp"

namespace ddsweep::network {

/// One network's linear output layer. Its outputs are padded to whole vectors.
class OutputLayer {
 public:
  explicit OutputLayer(const State& network);

  [[nodiscard]] Index width() const { return width_; }
  /// Divergence anywhere in a network reaches its output bias within a step.
  [[nodiscard]] bool is_finite() const;

  void set_rates(const Rates& rates);

  void forward(Rows<const float> hidden, Index rows, Rows<float> outputs) const;

  /// Learns from the gradients at the outputs, and writes those at the activations. That may spill
  /// up to a vector past its own units, so networks must take their turns from left to right.
  void backward(Rows<const float> hidden, Index rows, Rows<const float> at_outputs,
                Rows<float> at_hidden, const Update& update);

  void unpack(State& state) const;

 private:
  /// Calls visit(place in Weights::output, tile, place in the tile) for each parameter.
  static void for_each_parameter(auto& layer, const auto& visit);
  void refresh_by_unit();

  Index width_;
  Index outputs_;
  Tile by_output_;  // a row for each output, so that few outputs waste no lanes in `backward`
  Tile bias_;
  AlignedVector<float> by_unit_;  // the weights transposed, for `forward`
};

}  // namespace ddsweep::network
