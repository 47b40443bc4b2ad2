#include "network/weights.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/core/random.hpp"

namespace ddsweep::network {

double Weights::norm() const {
  double square = 0;
  for (const std::vector<float>* layer : {&hidden, &output}) {
    for (const double weight : *layer) square += weight * weight;
  }
  return std::sqrt(square);
}

Weights scratch_weights(Shape shape, Index width, Index seed, double scale) {
  Weights weights(shape, width);
  Random random(seed, Purpose::kScratchWeights, width);
  const auto fill = [&](std::vector<float>& layer, Index fan_in, Index fan_out) {
    const double bound = scale * std::sqrt(6 / real(fan_in + fan_out));
    std::generate_n(layer.begin(), fan_in * fan_out,
                    [&] { return static_cast<float>(bound * (2 * random.uniform() - 1)); });
  };
  fill(weights.hidden, shape.inputs, width);
  fill(weights.output, width, shape.outputs);
  return weights;
}

Weights grown_weights(const Weights& trained, Index width, Index seed, double deviation) {
  const auto [inputs, outputs] = trained.shape;
  Weights weights(trained.shape, width);
  for (Index input = 0; input <= inputs; ++input) {
    std::copy_n(&trained.hidden[input * trained.width], trained.width,
                &weights.hidden[input * width]);
  }
  std::copy_n(trained.output.begin(), trained.width * outputs, weights.output.begin());
  std::copy_n(&trained.output[trained.width * outputs], outputs, &weights.output[width * outputs]);
  for (Index unit = trained.width; unit < width; ++unit) {
    Random random(seed, Purpose::kGrownWeights, unit);
    const auto draw = [&] { return static_cast<float>(deviation * random.normal()); };
    for (Index input = 0; input <= inputs; ++input) weights.hidden[input * width + unit] = draw();
    std::generate_n(&weights.output[unit * outputs], outputs, draw);
  }
  return weights;
}

}  // namespace ddsweep::network
