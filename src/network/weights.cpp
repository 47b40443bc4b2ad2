#include "network/weights.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/core/random.hpp"

namespace ddsweep::network {
namespace {

double bound_of(const LayerShape& layer, Init init, bool is_output) {
  const double fan_in = real(layer.fan_in());
  if (init == Init::kPytorch) return 1 / std::sqrt(fan_in);
  if (init == Init::kHe) return std::sqrt(6 / fan_in);
  return std::sqrt(6 / (fan_in + real(layer.outputs * (is_output ? 1 : layer.kernel.size()))));
}

void copy_into_wider(const LayerShape& old, const std::vector<float>& from, const LayerShape& wider,
                     std::vector<float>& to) {
  for (Index row = 0; row <= old.fan_in(); ++row) {
    const Index wider_row = row / old.inputs * wider.inputs + row % old.inputs;
    std::copy_n(&from[row * old.outputs], old.outputs, &to[wider_row * wider.outputs]);
  }
}

}  // namespace

double norm_of(const Weights& weights) {
  double square = 0;
  for (const std::vector<float>& layer : weights) {
    for (const double weight : layer) square += weight * weight;
  }
  return std::sqrt(square);
}

Weights zero_weights(const Architecture& architecture) {
  Weights weights;
  for (const LayerShape& layer : architecture.layers()) weights.emplace_back(layer.parameters());
  return weights;
}

Weights scratch_weights(const Architecture& architecture, Init init, Index seed, double scale) {
  const std::vector<LayerShape> layers = architecture.layers();
  Weights weights = zero_weights(architecture);
  Random random(seed, Purpose::kScratchWeights, architecture.width);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const LayerShape& layer = layers[i];
    const double bound = scale * bound_of(layer, init, i + 1 == layers.size());
    std::generate_n(weights[i].begin(),
                    init == Init::kPytorch ? layer.parameters() : layer.fan_in() * layer.outputs,
                    [&] { return static_cast<float>(bound * (2 * random.uniform() - 1)); });
  }
  return weights;
}

// A weight between two hidden units is drawn by the later of them, so that no weight depends on the
// steps by which a ladder got to it.
Weights grown_weights(const Network& trained, Index width, Index seed, double deviation) {
  const Architecture wider = trained.architecture.at_width(width);
  const std::vector<LayerShape> old = trained.architecture.layers();
  const std::vector<LayerShape> layers = wider.layers();
  Weights weights = zero_weights(wider);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    copy_into_wider(old[i], trained.weights()[i], layers[i], weights[i]);
  }
  for (Index unit = trained.architecture.width; unit < width; ++unit) {
    Random random(seed, Purpose::kGrownWeights, unit);
    const auto draw = [&] { return static_cast<float>(deviation * random.normal()); };
    for (Index i = 0; i < wider.depth; ++i) {
      for (Index row = 0; row <= layers[i].fan_in(); ++row) {
        if (i == 0 || row % width <= unit) weights[i][row * width + unit] = draw();
      }
      const LayerShape& next = layers[i + 1];
      for (Index tap = 0; tap < next.kernel.size(); ++tap) {
        std::generate_n(&weights[i + 1][(tap * width + unit) * next.outputs],
                        i + 1 == wider.depth ? next.outputs : unit, draw);
      }
    }
  }
  return weights;
}

}  // namespace ddsweep::network
