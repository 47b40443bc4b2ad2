#include "network/hidden_layer.hpp"

#include <algorithm>

namespace ddsweep::network {
namespace {

// The rows of a tile that dense products take at a time, to stay in the first-level cache.
constexpr Index kForwardRows = 128;
constexpr Index kBackwardRows = 24;

}  // namespace

void HiddenLayer::for_each_stretch(std::size_t network, const auto& visit) const {
  const Index start = starts_[network];
  const Index end = starts_[network + 1];
  for (Index unit = start, count = 0; unit < end; unit += count) {
    const Index tile = unit / tile_width_;
    count = std::min(end, (tile + 1) * tile_width_) - unit;
    for (Index input = 0; input <= inputs_; ++input) {
      const Index row = input == inputs_ ? bias_row_ : input;
      visit(input * (end - start) + unit - start, tile,
            row * tiles_[tile].width + unit % tile_width_, count);
    }
  }
}

HiddenLayer::HiddenLayer(std::span<const State* const> networks)
    : inputs_(networks.front()->weights.shape.inputs),
      bias_row_(round_up(inputs_, kRun)),
      tile_width_(widest_tile<float>()),
      scratch_(kChunkRows * tile_width_) {
  for (const State* network : networks) starts_.push_back(starts_.back() + network->weights.width);
  const Index units = round_up(starts_.back(), simd_lanes<float>());
  for (Index first = 0; first < units; first += tile_width_) {
    tiles_.emplace_back(bias_row_ + 1, std::min(tile_width_, units - first));
  }
  for (std::size_t i = 0; i < networks.size(); ++i) {
    for_each_stretch(i, [&](Index own, std::size_t tile, Index packed, Index count) {
      std::copy_n(&networks[i]->weights.hidden[own], count, &tiles_[tile].weights[packed]);
      std::copy_n(&networks[i]->velocity.hidden[own], count, &tiles_[tile].velocity[packed]);
    });
  }
}

void HiddenLayer::unpack(std::size_t network, State& state) const {
  for_each_stretch(network, [&](Index own, std::size_t tile, Index packed, Index count) {
    std::copy_n(&tiles_[tile].weights[packed], count, &state.weights.hidden[own]);
    std::copy_n(&tiles_[tile].velocity[packed], count, &state.velocity.hidden[own]);
  });
}

void HiddenLayer::set_rates(std::span<const Rates> rates) {
  for (std::size_t i = 0; i < rates.size(); ++i) {
    for (Index unit = starts_[i]; unit < starts_[i + 1]; ++unit) {
      tiles_[unit / tile_width_].set_rates(unit % tile_width_, rates[i]);
    }
  }
}

void HiddenLayer::forward(const Chunk& chunk, Rows<float> hidden) {
  for (const Tile& tile : tiles_) {
    const Index width = tile.width;
    std::fill_n(scratch_.begin(), chunk.rows() * width, 0);
    if (chunk.sparse() != nullptr) {
      add_product(*chunk.sparse(), tile.weights.data(), width, scratch_.data());
    } else {
      for (Index first = 0; first < inputs_; first += kForwardRows) {
        multiply(Product<float>{{chunk.rows(), std::min(kForwardRows, inputs_ - first), width},
                                chunk.dense_from(first),
                                {&tile.weights[first * width], width},
                                {scratch_.data(), width}});
      }
    }
    rectify({scratch_.data(), width}, &tile.weights[bias_row_ * width], hidden, chunk.rows());
    hidden.data += width;
  }
}

void HiddenLayer::backward(const Chunk& chunk, Rows<const float> hidden,
                           Rows<const float> gradients, const Update& update) {
  // Last tile first: it is still in the cache, as the first will be for the next forward pass.
  for (Index i = std::ssize(tiles_) - 1; i >= 0; --i) {
    Tile& tile = tiles_[i];
    const Rows<const float> at_sums{scratch_.data(), tile.width};
    mask_inactive({gradients.data + i * tile_width_, gradients.stride},
                  {hidden.data + i * tile_width_, hidden.stride}, {scratch_.data(), tile.width},
                  chunk.rows());
    if (chunk.sparse() != nullptr) {
      train_sparse(*chunk.sparse(), scratch_.data(), update, tile);
    } else {
      for (Index first = 0; first < inputs_; first += kBackwardRows) {
        train_dense(chunk.dense_from(first).transposed(), at_sums, chunk.rows(), update, tile,
                    {first, std::min(kBackwardRows, inputs_ - first)});
      }
    }
    train_dense(kBiasInputs, at_sums, chunk.rows(), update, tile, {bias_row_, 1});
  }
}

}  // namespace ddsweep::network
