// The sizes of a network's layers. Every layer is a convolution: a dense one has one position, and
// the output layer's kernel covers all the positions below it.
#pragma once

#include <vector>

#include "ddsweep/data/dataset.hpp"

namespace ddsweep::network {

enum class Activation : std::uint8_t { kRelu, kTanh, kNone };
enum class Loss : std::uint8_t { kSquared, kCrossEntropy };

/// Positions are numbered row by row. A signal has one row.
struct Extent {
  Index rows = 1;
  Index columns = 1;

  [[nodiscard]] Index size() const { return rows * columns; }
};

/// One tap of a kernel joins a position of a layer's input to one of its output.
struct Link {
  Index from;
  Index tap;
  Index to;
};

struct LayerShape {
  Index inputs;  ///< at each position, as are the outputs
  Index outputs;
  Extent from{};
  Extent kernel{};
  Extent padding{0, 0};
  Index stride = 1;

  /// Empty if the kernel does not fit.
  [[nodiscard]] Extent to() const;
  [[nodiscard]] Index fan_in() const { return kernel.size() * inputs; }
  [[nodiscard]] Index parameters() const { return (fan_in() + 1) * outputs; }
  /// In the order of their outputs. Taps that fall on the padding have none.
  [[nodiscard]] std::vector<Link> links() const;
};

struct Architecture {
  Shape shape;
  Index width = 0;
  Index depth = 1;
  std::vector<Index> kernels{};  ///< one for each hidden layer, if those are convolutions
  Index stride = 1;
  Index padding = 0;
  Activation activation = Activation::kRelu;
  Loss loss = Loss::kSquared;

  [[nodiscard]] bool has_convolutions() const { return !kernels.empty(); }
  [[nodiscard]] Architecture at_width(Index other) const;
  /// The hidden layers, and then the output layer.
  [[nodiscard]] std::vector<LayerShape> layers() const;
  [[nodiscard]] double parameters() const;
  /// The numbers that one example leaves in the hidden layers.
  [[nodiscard]] double activations() const;
  /// The examples that pass through together. Sums depend on it, so nothing else may decide it.
  [[nodiscard]] Index chunk_rows() const;

  void serialize(auto& archive) {
    archive(shape, width, depth, kernels, stride, padding, activation, loss);
  }
};

/// At the cell's width, if it has one.
Architecture architecture_of(const Cell& cell, const Shape& shape);

/// Refuses convolutions that do not fit the inputs, and networks too large to count.
void check_architecture(const Architecture& architecture);

}  // namespace ddsweep::network
