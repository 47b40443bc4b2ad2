#include "network/pack.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "network/flush_denormals.hpp"

namespace ddsweep::network {
namespace {

// Raises each unit's entry to the largest size of its activations.
void note_activity(const Maps& maps, Index positions, std::span<float> activity) {
  for (Index row = 0; row < positions * maps.rows; ++row) {
    std::transform(activity.begin(), activity.end(), maps.data + row * maps.stride,
                   activity.begin(),
                   [](float most, float value) { return std::max(most, std::abs(value)); });
  }
}

}  // namespace

Pack::Pack(std::vector<Network> networks, std::size_t arrays)
    : networks_(std::move(networks)),
      loss_(networks_[0].architecture.loss),
      chunk_rows_(networks_[0].architecture.chunk_rows()),
      chunk_(networks_[0].architecture),
      first_layer_(networks_),
      values_(networks_[0].architecture.depth + 1) {
  // Kernels read up to a vector past the last unit.
  const Index lanes = simd_lanes<float>();
  const Index last_start = first_layer_.start(networks_.size() - 1);
  first_stride_ = padded_width(last_start + round_up(networks_.back().architecture.width, lanes));
  values_[0].resize(first_layer_.positions() * chunk_rows_ * first_stride_ + lanes);
  for (const Network& network : networks_) {
    const std::vector<LayerShape> shapes = network.architecture.layers();
    const Activation hidden = network.architecture.activation;
    std::vector<Layer>& layers = layers_.emplace_back();
    for (std::size_t i = 1; i < shapes.size(); ++i) {
      layers.emplace_back(shapes[i], i + 1 < shapes.size() ? hidden : Activation::kNone, hidden);
      const Index size = shapes[i].to().size() * chunk_rows_ * padded_width(shapes[i].outputs);
      values_[i].resize(std::max(size + lanes, std::ssize(values_[i])));
    }
  }
  for (std::size_t array = 0; array < arrays; ++array) {
    for (auto& [architecture, own] : networks_) {
      if (own.size() == array) own.push_back(zero_weights(architecture));
    }
    first_layer_.add_array(networks_);
    for (std::size_t i = 0; i < networks_.size(); ++i) {
      const Weights values = std::exchange(networks_[i].arrays[array], {});
      for (std::size_t j = 1; j < values.size(); ++j) layers_[i][j - 1].add_array(values[j]);
    }
  }
}

Weights Pack::read_array(std::size_t array, std::size_t network) const {
  Weights values;
  values.push_back(first_layer_.read_array(array, network));
  for (const Layer& layer : layers_[network]) values.push_back(layer.read_array(array));
  return values;
}

std::vector<Network> Pack::unpack() && {
  for (std::size_t array = networks_[0].arrays.size(); array-- > 0;) {
    for (std::size_t i = 0; i < networks_.size(); ++i) {
      networks_[i].arrays[array] = read_array(array, i);
      for (Layer& layer : layers_[i]) layer.drop_array();
    }
    first_layer_.drop_array();
  }
  return std::move(networks_);
}

Maps Pack::maps(std::size_t network, std::size_t layer) {
  if (layer == 0) return {&values_[0][first_layer_.start(network)], first_stride_, chunk_.rows()};
  return {values_[layer].data(), padded_width(layers_[network][layer - 1].shape().outputs),
          chunk_.rows()};
}

Rows<float> Pack::forward(std::size_t network) {
  const std::vector<Layer>& layers = layers_[network];
  for (std::size_t i = 0; i < layers.size(); ++i) {
    layers[i].forward(maps(network, i), maps(network, i + 1));
  }
  return maps(network, layers.size()).at(0);
}

void Pack::train_epoch(const FloatExamples& set, const Epoch& epoch) {
  const FlushDenormals flush;
  first_layer_.set_rates(epoch.rates);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    for (Layer& layer : layers_[i]) layer.set_rates(epoch.rates[i]);
  }
  Index batches = epoch.number * ceil_div(std::ssize(epoch.order), epoch.batch_size);
  for (std::span order = epoch.order; !order.empty();) {
    const Index batch = std::min(epoch.batch_size, std::ssize(order));
    const Index chunks = ceil_div(batch, chunk_rows_);
    const Update update(++batches, order.size() < epoch.order.size(), batch < std::ssize(order));
    for (Index i = 0; i < chunks; ++i) {
      const Index done = i * chunk_rows_;
      train_chunk(set, order.subspan(done, std::min(chunk_rows_, batch - done)), batch,
                  update.part(i, chunks));
    }
    order = order.subspan(batch);
  }
}

// Each layer's activations are replaced by the gradients at its sums, from the top down.
void Pack::train_chunk(const FloatExamples& set, std::span<const std::int32_t> rows, Index batch,
                       const Update& update) {
  const bool is_softmax = loss_ == Loss::kCrossEntropy;
  const auto scale =
      static_cast<float>(is_softmax ? 1 / real(batch) : 2 / real(batch * set.truth.outputs));
  chunk_.gather(set.inputs, rows);
  first_layer_.forward(chunk_, maps(0, 0));
  for (std::size_t network = 0; network < layers_.size(); ++network) {
    const Rows<float> outputs = forward(network);
    if (is_softmax) softmax(outputs, {chunk_.rows(), set.truth.outputs}, scratch_);
    subtract_targets({set.targets.data(), set.stride}, rows, scale, outputs);
    for (std::size_t i = layers_[network].size(); i-- > 0;) {
      layers_[network][i].backward(maps(network, i), maps(network, i + 1), update, scratch_);
    }
  }
  first_layer_.backward(chunk_, maps(0, 0), update);
}

std::vector<Errors> Pack::evaluate(const FloatExamples& set, Extras extras) {
  const FlushDenormals flush;
  std::vector<Errors> all(layers_.size());
  std::vector<std::vector<std::vector<float>>> activity;  // by network, layer and unit
  for (const Network& network : networks_) {
    activity.emplace_back(extras.dead_units ? network.architecture.depth : 0,
                          std::vector<float>(network.architecture.width));
  }
  for (Index first = 0; first < set.size(); first += chunk_rows_) {
    chunk_.point_at(set.inputs, first, std::min(chunk_rows_, set.size() - first));
    first_layer_.forward(chunk_, maps(0, 0));
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].add(set, {first, chunk_.rows()}, forward(i), loss_, extras.predictions);
      for (std::size_t layer = 0; layer < activity[i].size(); ++layer) {
        note_activity(maps(i, layer), layers_[i][layer].shape().from.size(), activity[i][layer]);
      }
    }
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].finish(set, loss_);
    for (const auto& units : activity[i]) all[i].dead_units.push_back(std::ranges::count(units, 0));
  }
  return all;
}

}  // namespace ddsweep::network
