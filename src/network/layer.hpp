#pragma once

#include "network/activations.hpp"
#include "network/optimizer.hpp"

namespace ddsweep::network {

/// One network's layer above the first. It is a product for each link, over all of a chunk's
/// examples, so patches are read where they lie.
class Layer {
 public:
  /// `below` is the activation that its inputs have been through.
  Layer(const LayerShape& shape, Activation activation, Activation below);

  [[nodiscard]] const LayerShape& shape() const { return shape_; }
  [[nodiscard]] bool has_finite_bias() const;

  /// Copies in the next of the network's arrays.
  void add_array(const std::vector<float>& values);
  [[nodiscard]] std::vector<float> read_array(std::size_t array) const;
  void drop_array() { tile_.drop_array(); }

  void set_rates(const Rates& rates);

  void forward(const Maps& inputs, const Maps& outputs) const;

  /// Learns from the gradients at its own sums, and replaces the inputs with those at theirs. It
  /// enlarges `scratch` as it needs, and keeps nothing there.
  void backward(const Maps& inputs, const Maps& gradients, const Update& update,
                AlignedVector<float>& scratch);

 private:
  [[nodiscard]] Rows<const float> weights_of(Index tap) const {
    return {tile_.weights(tap * shape_.inputs), tile_.width};
  }
  void add(const Product<float>& product) const;
  /// Writes the sum of the products of some links, of which there may be none.
  void sum_over(std::span<const Link> links, Product<float> product, const auto& operands) const;
  void add_gradient(ProductSize size, Rows<const float> inputs, Rows<const float> gradients,
                    Rows<float> sums, Rows<float> spare) const;
  void pass_back_at_once(const Maps& inputs, const Maps& gradients, AlignedVector<float>& scratch);
  void pass_back_in_turn(const Maps& inputs, const Maps& gradients, AlignedVector<float>& scratch);

  LayerShape shape_;
  Activation activation_;
  Activation below_;
  std::vector<std::vector<Link>> links_to_;    // each position of the output
  std::vector<std::vector<Link>> links_from_;  // each position of the input
  Tile tile_;                                  // as in Weights, but padded
};

}  // namespace ddsweep::network
