#pragma once

#include <vector>

#include "network/architecture.hpp"

namespace ddsweep::network {

/// One number for each parameter of a network. Each layer is a row-major matrix with a column for
/// each output. Its rows are the inputs of the first tap, then of the next, and last the bias.
using Weights = std::vector<std::vector<float>>;

struct Network {
  Architecture architecture;
  /// The weights, followed during training by what the optimiser keeps for each of them.
  std::vector<Weights> arrays;

  [[nodiscard]] const Weights& weights() const { return arrays.front(); }
  void serialize(auto& archive) { archive(architecture, arrays); }
};

enum class Init : std::uint8_t { kGlorot, kPytorch, kHe };

double norm_of(const Weights& weights);

Weights zero_weights(const Architecture& architecture);

/// Uniform weights times `scale`. Only PyTorch's have biases.
Weights scratch_weights(const Architecture& architecture, Init init, Index seed, double scale);

/// `trained` with more units in every hidden layer. What they add is normal with this deviation.
Weights grown_weights(const Network& trained, Index width, Index seed, double deviation);

}  // namespace ddsweep::network
