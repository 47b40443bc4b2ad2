#pragma once

#include <vector>

#include "ddsweep/data/dataset.hpp"

namespace ddsweep::network {

/// One number for each parameter of a network. Each layer is a row-major matrix whose last row is
/// its bias.
struct Weights {
  Weights() = default;
  /// All zero.
  Weights(Shape example, Index units)
      : shape(example),
        width(units),
        hidden((shape.inputs + 1) * width),
        output((width + 1) * shape.outputs) {}

  [[nodiscard]] double norm() const;
  bool operator==(const Weights&) const = default;
  void serialize(auto& archive) { archive(shape, width, hidden, output); }

  Shape shape;
  Index width = 0;
  std::vector<float> hidden;  ///< (inputs + 1) x width
  std::vector<float> output;  ///< (width + 1) x outputs
};

/// A network's weights and their velocity.
struct State {
  Weights weights;
  Weights velocity;

  void serialize(auto& archive) { archive(weights, velocity); }
};

/// Glorot uniform weights times `scale`, and zero biases.
Weights scratch_weights(Shape shape, Index width, Index seed, double scale);

/// `trained` with more units, whose weights and biases are normal with this deviation.
Weights grown_weights(const Weights& trained, Index width, Index seed, double deviation);

}  // namespace ddsweep::network
