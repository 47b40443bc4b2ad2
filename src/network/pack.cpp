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
      first_layer_(networks_) {
  // Kernels read up to a vector past the last unit.
  const Index lanes = simd_lanes<float>();
  const Index last_start = first_layer_.start(networks_.size() - 1);
  first_stride_ = padded_width(last_start + round_up(networks_.back().architecture.width, lanes));

  for (const Network& network : networks_) {
    const std::vector<LayerShape> shapes = network.architecture.layers();
    const Activation hidden = network.architecture.activation;
    std::vector<Layer>& layers = layers_.emplace_back();
    for (std::size_t i = 1; i < shapes.size(); ++i) {
      layers.emplace_back(shapes[i], i + 1 < shapes.size() ? hidden : Activation::kNone, hidden);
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

Pack::Workspace Pack::make_workspace() const {
  const Index lanes = simd_lanes<float>();
  Workspace space{Chunk(networks_[0].architecture),
                  {layers_[0].size() + 1, AlignedVector<float>()}};
  make_room(space.values[0], first_layer_.positions() * chunk_rows_ * first_stride_ + lanes);
  for (const std::vector<Layer>& layers : layers_) {
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const LayerShape& shape = layers[i].shape();
      make_room(space.values[i + 1],
                shape.to().size() * chunk_rows_ * padded_width(shape.outputs) + lanes);
    }
  }
  return space;
}

Maps Pack::maps(Workspace& space, std::size_t network, std::size_t layer) const {
  const Index rows = space.chunk.rows();
  if (layer == 0) return {&space.values[0][first_layer_.start(network)], first_stride_, rows};
  return {space.values[layer].data(), padded_width(layers_[network][layer - 1].shape().outputs),
          rows};
}

Rows<float> Pack::forward(Workspace& space, std::size_t network) const {
  const std::vector<Layer>& layers = layers_[network];
  for (std::size_t i = 0; i < layers.size(); ++i) {
    layers[i].forward(maps(space, network, i), maps(space, network, i + 1));
  }
  return maps(space, network, layers.size()).at(0);
}

void Pack::train_epoch(const FloatExamples& set, const Epoch& epoch) {
  const FlushDenormals flush;
  if (!training_) training_ = make_workspace();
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
  Workspace& space = *training_;
  space.chunk.gather(set.inputs, rows);
  first_layer_.forward(space.chunk, maps(space, 0, 0), space.scratch);
  for (std::size_t network = 0; network < layers_.size(); ++network) {
    const Rows<float> outputs = forward(space, network);
    if (is_softmax) softmax(outputs, {space.chunk.rows(), set.truth.outputs}, space.scratch);
    subtract_targets({set.targets.data(), set.stride}, rows, scale, outputs);
    for (std::size_t i = layers_[network].size(); i-- > 0;) {
      layers_[network][i].backward(maps(space, network, i), maps(space, network, i + 1), update,
                                   space.scratch);
    }
  }
  first_layer_.backward(space.chunk, maps(space, 0, 0), update, space.scratch);
}

void Pack::predict(const Inputs& inputs, RowRange rows, ViewOf<float> outputs,
                   Activity& activity) const {
  const FlushDenormals flush;
  const Index count = outputs.cols() / std::ssize(layers_);
  Workspace space = make_workspace();
  for (Index done = 0; done < rows.count; done += chunk_rows_) {
    space.chunk.point_at(inputs, rows.first + done, std::min(chunk_rows_, rows.count - done));
    first_layer_.forward(space.chunk, maps(space, 0, 0), space.scratch);
    for (Index i = 0; i < std::ssize(layers_); ++i) {
      const Rows<float> own = forward(space, i);
      for (Index row = 0; row < space.chunk.rows(); ++row) {
        std::copy_n(own.from(row, 0).data, count, &outputs(done + row, i * count));
      }
      for (std::size_t layer = 0; layer < activity[i].size(); ++layer) {
        note_activity(maps(space, i, layer), layers_[i][layer].shape().from.size(),
                      activity[i][layer]);
      }
    }
  }
}

// Threads predict, and the errors are then summed in the examples' order, whoever predicted them.
std::vector<Errors> Pack::evaluate(const FloatExamples& set, Extras extras) const {
  constexpr Index kMostOutputs = 1 << 22;
  constexpr Index kPiecesPerThread = 2;
  const Index count = set.truth.outputs;
  const Index columns = count * std::ssize(layers_);
  const Index band = std::min(set.size(), round_up(ceil_div(kMostOutputs, columns), chunk_rows_));
  const Index pieces = team_threads() == 1 ? 1 : kPiecesPerThread * team_threads();
  const Index step =
      round_up(std::max<Index>(ceil_div(band, pieces), 4 * chunk_rows_), chunk_rows_);
  Activity none;
  for (const Network& network : networks_) {
    none.emplace_back(extras.dead_units ? network.architecture.depth : 0,
                      std::vector<float>(network.architecture.width));
  }
  std::vector<Activity> activities(ceil_div(band, step), none);
  std::vector<Errors> all(layers_.size());
  MatrixOf<float> outputs(band, columns);
  for (Index first = 0; first < set.size(); first += band) {
    const Index rows = std::min(band, set.size() - first);
    parallel_pieces(rows, step, [&](Index row, Index some) {
      predict(set.inputs, {first + row, some}, outputs.middleRows(row, some),
              activities[row / step]);
    });
    parallel_for(std::ssize(all), [&](Index i) {
      const FlushDenormals flush;
      all[i].add(set, {first, rows}, {&outputs(0, i * count), columns}, loss_, extras.predictions);
    });
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].finish(set, loss_);
    for (std::size_t layer = 0; layer < none[i].size(); ++layer) {
      Index& dead = all[i].dead_units.emplace_back();
      for (std::size_t unit = 0; unit < none[i][layer].size(); ++unit) {
        dead += std::ranges::all_of(activities,
                                    [&](const Activity& one) { return one[i][layer][unit] == 0; })
                    ? 1
                    : 0;
      }
    }
  }
  return all;
}

}  // namespace ddsweep::network
