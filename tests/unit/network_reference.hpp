// A network trained the plain way: one example and one weight at a time, in float64.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "network/optimizer.hpp"
#include "network/weights.hpp"

namespace ddsweep::network {

inline std::vector<double> flattened(const Weights& weights) {
  std::vector<double> all;
  for (const std::vector<float>& layer : weights) all.insert(all.end(), layer.begin(), layer.end());
  return all;
}

class ReferenceNetwork {
 public:
  ReferenceNetwork(const Architecture& architecture, const Weights& start, bool uses_adam = false)
      : weights(flattened(start)),
        velocity(weights.size()),
        architecture_(architecture),
        layers_(architecture.layers()),
        squares_(uses_adam ? weights.size() : 0) {}

  /// The mean loss over the rows. Adds its gradient to `gradient`.
  double loss(const Examples& examples, std::span<const std::int32_t> rows,
              std::span<double> gradient) const {
    const double share = 1 / real(std::ssize(rows));
    double total = 0;
    for (const Index row : rows) {
      std::vector<std::vector<double>> values = forward(examples.inputs, row);
      std::vector<double> slopes = values.back();
      total += share * score(examples.targets, row, slopes);
      for (Index i = architecture_.depth; i >= 0; --i) {
        std::vector<double> below(values[i].size());
        for_each_term(i, [&](Index from, Index weight, Index to) {
          gradient[weight] += share * slopes[to] * (from < 0 ? 1 : values[i][from]);
          if (from >= 0) below[from] += slopes[to] * weights[weight];
        });
        for (std::size_t j = 0; j < below.size(); ++j) {
          const double value = values[i][j];
          below[j] *= is_tanh() ? 1 - value * value : static_cast<double>(value > 0);
        }
        slopes = below;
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
      ++steps_;
      for (std::size_t i = 0; i < weights.size(); ++i) {
        const double slope = gradient[i] + rates.decay * weights[i];
        weights[i] -=
            rates.step * (direction(i, slope, rates) + rates.decoupled_decay * weights[i]);
      }
    }
  }

  std::vector<double> weights;
  std::vector<double> velocity;  ///< or Adam's mean

 private:
  [[nodiscard]] bool is_tanh() const { return architecture_.activation == Activation::kTanh; }

  // Calls visit(input, weight, output) for each product of a layer. A bias has the input -1.
  void for_each_term(Index number, const auto& visit) const {
    const LayerShape& layer = layers_[number];
    Index first = 0;
    for (Index i = 0; i < number; ++i) first += layers_[i].parameters();
    const Extent out = layer.to();
    for (Index to = 0; to < out.size() * layer.outputs; ++to) {
      const auto [position, output] = std::div(to, layer.outputs);
      Index weight = first + output;
      const Index top = position / out.columns * layer.stride - layer.padding.rows;
      const Index left = position % out.columns * layer.stride - layer.padding.columns;
      for (Index y = top; y < top + layer.kernel.rows; ++y) {
        for (Index x = left; x < left + layer.kernel.columns; ++x) {
          const bool is_inside = y >= 0 && x >= 0 && y < layer.from.rows && x < layer.from.columns;
          for (Index input = 0; input < layer.inputs; ++input, weight += layer.outputs) {
            if (is_inside) visit((y * layer.from.columns + x) * layer.inputs + input, weight, to);
          }
        }
      }
      visit(-1, weight, to);
    }
  }

  // The inputs, with their channels last, and then each layer's values.
  [[nodiscard]] std::vector<std::vector<double>> forward(const Table& inputs, Index row) const {
    std::vector<std::vector<double>> values(1);
    const Index channels = layers_[0].inputs;
    const bool is_planar =
        architecture_.has_convolutions() && architecture_.shape.layout.has_channels_first;
    for (Index i = 0; i < inputs.columns; ++i) {
      values[0].push_back(
          inputs.at(row, is_planar ? i % channels * layers_[0].from.size() + i / channels : i));
    }
    for (Index i = 0; i <= architecture_.depth; ++i) {
      std::vector<double> sums(layers_[i].to().size() * layers_[i].outputs);
      for_each_term(i, [&](Index from, Index weight, Index to) {
        sums[to] += weights[weight] * (from < 0 ? 1 : values[i][from]);
      });
      for (double& sum : sums) {
        if (i < architecture_.depth) sum = is_tanh() ? std::tanh(sum) : std::max(sum, 0.0);
      }
      values.push_back(sums);
    }
    return values;
  }

  // One example's loss. Its outputs become the slopes at them.
  double score(const Targets& targets, Index row, std::vector<double>& outputs) const {
    double powers = 0;
    for (const double output : outputs) powers += std::exp(output);
    double total = 0;
    for (Index k = 0; k < targets.outputs; ++k) {
      const double target = targets.at(row, k);
      if (architecture_.loss == Loss::kCrossEntropy) {
        total += target * (std::log(powers) - outputs[k]);
        outputs[k] = std::exp(outputs[k]) / powers - target;
      } else {
        total += std::pow(outputs[k] - target, 2) / real(targets.outputs);
        outputs[k] = 2 * (outputs[k] - target) / real(targets.outputs);
      }
    }
    return total;
  }

  double direction(std::size_t i, double slope, const Rates& rates) {
    if (squares_.empty()) return velocity[i] = rates.momentum * velocity[i] + slope;
    velocity[i] = 0.9 * velocity[i] + 0.1 * slope;
    squares_[i] = 0.999 * squares_[i] + 0.001 * slope * slope;
    return velocity[i] / (1 - std::pow(0.9, steps_)) /
           (std::sqrt(squares_[i] / (1 - std::pow(0.999, steps_))) + 1e-8);
  }

  Architecture architecture_;
  std::vector<LayerShape> layers_;
  std::vector<double> squares_;
  double steps_ = 0;
};

}  // namespace ddsweep::network
