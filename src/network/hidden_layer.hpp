#pragma once

#include <span>

#include "network/chunk.hpp"
#include "network/kernels.hpp"
#include "network/weights.hpp"

namespace ddsweep::network {

/// The hidden layers of several networks, packed into SIMD lanes. In the matrices that it reads and
/// writes, their units stand side by side, in order.
class HiddenLayer {
 public:
  explicit HiddenLayer(std::span<const State* const> networks);

  /// For each network.
  void set_rates(std::span<const Rates> rates);

  /// Writes the chunk's activations.
  void forward(const Chunk& chunk, Rows<float> hidden);

  /// Learns from a chunk, given its activations and the gradients at them.
  void backward(const Chunk& chunk, Rows<const float> hidden, Rows<const float> gradients,
                const Update& update);

  /// Copies one network's hidden weights and velocity out.
  void unpack(std::size_t network, State& state) const;

 private:
  /// Calls visit(place in the network's own layer, tile, place in the tile, count) for each stretch
  /// of its weights that is contiguous in both.
  void for_each_stretch(std::size_t network, const auto& visit) const;

  Index inputs_;
  Index bias_row_;
  Index tile_width_;
  std::vector<Index> starts_{0};  // each network's first unit, and the end
  std::vector<Tile> tiles_;
  AlignedVector<float> scratch_;  // a tile with a row for each example
};

}  // namespace ddsweep::network
