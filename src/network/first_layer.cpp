#include "network/first_layer.hpp"

#include <algorithm>

namespace ddsweep::network {
namespace {

// The rows of a tile that dense products take at a time, to stay in the first-level cache.
constexpr Index kForwardRows = 128;
constexpr Index kBackwardRows = 24;

}  // namespace

void FirstLayer::for_each_stretch(std::size_t network, const auto& visit) const {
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

FirstLayer::FirstLayer(std::span<const Network> networks)
    : activation_(networks[0].architecture.activation),
      inputs_(networks[0].architecture.layers()[0].fan_in()),
      positions_(networks[0].architecture.layers()[0].to().size()),
      bias_row_(round_up(inputs_, kRun)),
      tile_width_(widest_tile<float>()) {
  for (const Network& network : networks) {
    starts_.push_back(starts_.back() + network.architecture.width);
  }
  const Index units = round_up(starts_.back(), simd_lanes<float>());
  for (Index first = 0; first < units; first += tile_width_) {
    tiles_.emplace_back(bias_row_ + 1, std::min(tile_width_, units - first));
  }
}

void FirstLayer::add_array(std::span<const Network> networks) {
  const std::size_t array = tiles_[0].arrays.size();
  for (Tile& tile : tiles_) tile.add_array();
  for (std::size_t i = 0; i < networks.size(); ++i) {
    for_each_stretch(i, [&](Index own, std::size_t tile, Index packed, Index count) {
      std::copy_n(&networks[i].arrays[array][0][own], count, &tiles_[tile].arrays[array][packed]);
    });
  }
}

std::vector<float> FirstLayer::read_array(std::size_t array, std::size_t network) const {
  std::vector<float> values((inputs_ + 1) * (starts_[network + 1] - starts_[network]));
  for_each_stretch(network, [&](Index own, std::size_t tile, Index packed, Index count) {
    std::copy_n(&tiles_[tile].arrays[array][packed], count, &values[own]);
  });
  return values;
}

void FirstLayer::drop_array() {
  for (Tile& tile : tiles_) tile.drop_array();
}

void FirstLayer::set_rates(std::span<const Rates> rates) {
  for (std::size_t i = 0; i < rates.size(); ++i) {
    for (Index unit = starts_[i]; unit < starts_[i + 1]; ++unit) {
      tiles_[unit / tile_width_].set_rates(unit % tile_width_, rates[i]);
    }
  }
}

void FirstLayer::forward(Chunk& chunk, const Maps& hidden, AlignedVector<float>& scratch) const {
  make_room(scratch, kChunkRows * tile_width_);
  for (Index position = 0; position < positions_; ++position) {
    const Entries<float> patch = chunk.patch(position);
    for (Index i = 0; i < std::ssize(tiles_); ++i) {
      const Tile& tile = tiles_[i];
      const Rows<float> sums{scratch.data(), tile.width};
      if (chunk.sparse() != nullptr) {
        std::fill_n(sums.data, chunk.rows() * tile.width, 0);
        add_product(*chunk.sparse(), tile.weights(), tile.width, sums.data);
      } else {
        for (Index first = 0; first < inputs_; first += kForwardRows) {
          multiply(
              Product<float>{{chunk.rows(), std::min(kForwardRows, inputs_ - first), tile.width},
                             patch.from(0, first),
                             {tile.weights(first), tile.width},
                             sums,
                             first == 0 ? Rows<const float>{} : sums});
        }
      }
      activate(activation_, sums, tile.weights(bias_row_), hidden.at(position, i * tile_width_),
               {chunk.rows(), tile.width});
    }
  }
}

void FirstLayer::backward(Chunk& chunk, const Maps& gradients, const Update& update,
                          AlignedVector<float>& scratch) {
  make_room(scratch, kChunkRows * tile_width_);
  for (Index position = 0; position < positions_; ++position) {
    const Entries<float> patch = chunk.patch(position);
    const Update part = update.part(position, positions_);
    // Last tile first: it is still in the cache, as the first will be for the next forward pass.
    for (Index i = std::ssize(tiles_) - 1; i >= 0; --i) {
      Tile& tile = tiles_[i];
      const Rows<const float> at_sums = gradients.at(position, i * tile_width_);
      if (chunk.sparse() != nullptr) {
        for (Index row = 0; row < chunk.rows(); ++row) {
          std::copy_n(at_sums.from(row, 0).data, tile.width, &scratch[row * tile.width]);
        }
        train_sparse(*chunk.sparse(), scratch.data(), part, tile);
      } else {
        for (Index first = 0; first < inputs_; first += kBackwardRows) {
          train_dense(patch.from(0, first).transposed(), at_sums, chunk.rows(), part, tile,
                      {first, std::min(kBackwardRows, inputs_ - first)});
        }
      }
      train_bias(at_sums, chunk.rows(), part, tile, bias_row_);
    }
  }
}

}  // namespace ddsweep::network
