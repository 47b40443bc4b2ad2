#pragma once

#include <span>

#include "network/activations.hpp"
#include "network/chunk.hpp"
#include "network/optimizer.hpp"
#include "network/weights.hpp"

namespace ddsweep::network {

/// The first hidden layers of several networks, packed into SIMD lanes. In the maps that it reads
/// and writes, their units stand side by side, in order.
class FirstLayer {
 public:
  explicit FirstLayer(std::span<const Network> networks);

  [[nodiscard]] Index positions() const { return positions_; }
  /// The column of a network's first unit.
  [[nodiscard]] Index start(std::size_t network) const { return starts_[network]; }

  /// Copies in the next of the networks' arrays.
  void add_array(std::span<const Network> networks);
  [[nodiscard]] std::vector<float> read_array(std::size_t array, std::size_t network) const;
  void drop_array();

  /// For each network.
  void set_rates(std::span<const Rates> rates);

  /// Writes the chunk's activations. Both passes enlarge `scratch` as they need.
  void forward(Chunk& chunk, const Maps& hidden, AlignedVector<float>& scratch) const;
  /// Learns from a chunk, given the gradients at its sums.
  void backward(Chunk& chunk, const Maps& gradients, const Update& update,
                AlignedVector<float>& scratch);

 private:
  /// Calls visit(place in the network's own layer, tile, place in the tile, count) for each stretch
  /// of its weights that is contiguous in both.
  void for_each_stretch(std::size_t network, const auto& visit) const;

  Activation activation_;
  Index inputs_;
  Index positions_;
  Index bias_row_;
  Index tile_width_;
  std::vector<Index> starts_{0};  // each network's first unit, and the end
  std::vector<Tile> tiles_;
};

}  // namespace ddsweep::network
