#pragma once

#include <memory>
#include <span>

#include "ddsweep/sparse/inputs.hpp"
#include "network/kernels.hpp"
#include "network/weights.hpp"

namespace ddsweep::network {

/// A network's weights and their velocity.
struct State {
  Weights weights;
  Weights velocity;

  void serialize(auto& archive) { archive(weights, velocity); }
};

/// The hidden layers of several networks. In the matrices that it reads and writes, their units
/// stand side by side, in order.
class HiddenLayer {
 public:
  virtual ~HiddenLayer() = default;

  /// The most examples in one call.
  [[nodiscard]] virtual Index chunk_rows() const = 0;

  virtual void set_steps(std::span<const float> steps) = 0;

  /// Writes the activations of some examples.
  virtual void forward(const Inputs& inputs, std::span<const std::int32_t> rows,
                       Rows<float> hidden) = 0;

  /// Learns from the examples of the last `forward`, given the gradients at its activations.
  virtual void backward(Index rows, Rows<const float> hidden, Rows<const float> gradients,
                        const Update& update) = 0;

  /// Copies one network's hidden weights and velocity out.
  virtual void unpack(std::size_t network, State& state) const = 0;
};

/// Packs the units into SIMD lanes, and skips the inputs that are zero.
std::unique_ptr<HiddenLayer> make_sparse_layer(std::span<const State* const> networks);

/// Calls BLAS for each network alone, because its rounding depends on the shape of a product.
std::unique_ptr<HiddenLayer> make_dense_layer(std::span<const State* const> networks);

}  // namespace ddsweep::network
