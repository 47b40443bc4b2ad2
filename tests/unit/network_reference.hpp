// A network trained the plain way: one example at a time, in float64.
#pragma once

#include <span>
#include <vector>

#include "ddsweep/data/dataset.hpp"
#include "network/kernels.hpp"
#include "network/weights.hpp"

namespace ddsweep::network {

struct ReferenceNetwork {
  explicit ReferenceNetwork(const Weights& start)
      : shape(start.shape), width(start.width), weights(start.hidden.begin(), start.hidden.end()) {
    weights.insert(weights.end(), start.output.begin(), start.output.end());
    velocity.resize(weights.size());
  }

  /// The mean squared error over the rows and the outputs. Adds its gradient to `gradient`.
  double loss(const Examples& examples, std::span<const std::int32_t> rows,
              std::span<double> gradient) const {
    const double share = 1 / real(std::ssize(rows) * shape.outputs);
    const Index second = (shape.inputs + 1) * width;
    double total = 0;
    for (const Index row : rows) {
      std::vector<double> inputs(shape.inputs + 1, 1);
      examples.inputs.read_row(row, std::span(inputs));
      std::vector<double> hidden(width + 1, 1);
      for (Index j = 0; j < width; ++j) {
        double sum = 0;
        for (Index i = 0; i <= shape.inputs; ++i) sum += inputs[i] * weights[i * width + j];
        hidden[j] = std::max(sum, 0.0);
      }
      std::vector<double> at_hidden(width + 1);
      for (Index k = 0; k < shape.outputs; ++k) {
        double miss = -examples.targets.at(row, k);
        for (Index j = 0; j <= width; ++j) {
          miss += hidden[j] * weights[second + j * shape.outputs + k];
        }
        total += share * miss * miss;
        for (Index j = 0; j <= width; ++j) {
          gradient[second + j * shape.outputs + k] += 2 * share * miss * hidden[j];
          at_hidden[j] += 2 * share * miss * weights[second + j * shape.outputs + k];
        }
      }
      for (Index j = 0; j < width; ++j) {
        for (Index i = 0; i <= shape.inputs && hidden[j] > 0; ++i) {
          gradient[i * width + j] += inputs[i] * at_hidden[j];
        }
      }
    }
    return total;
  }

  void train_epoch(const Examples& examples, std::span<const std::int32_t> order, Index batch_size,
                   const Rates& rates) {
    while (!order.empty()) {
      const auto batch = order.first(std::min(batch_size, std::ssize(order)));
      order = order.subspan(batch.size());
      std::vector<double> gradient(weights.size());
      loss(examples, batch, gradient);
      for (std::size_t i = 0; i < weights.size(); ++i) {
        velocity[i] = rates.momentum * velocity[i] + gradient[i] + rates.decay * weights[i];
        weights[i] -= rates.step * velocity[i];
      }
    }
  }

  Shape shape;
  Index width;
  std::vector<double> weights;
  std::vector<double> velocity;
};

}  // namespace ddsweep::network
