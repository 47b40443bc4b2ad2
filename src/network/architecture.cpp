#include "network/architecture.hpp"

#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/sparse/chunk.hpp"
#include "network/keys.hpp"

namespace ddsweep::network {

Extent LayerShape::to() const {
  const auto steps = [&](Index room) { return room < 0 ? 0 : room / stride + 1; };
  return {steps(from.rows + 2 * padding.rows - kernel.rows),
          steps(from.columns + 2 * padding.columns - kernel.columns)};
}

std::vector<Link> LayerShape::links() const {
  const Extent out = to();
  std::vector<Link> all;
  for (Index position = 0; position < out.size(); ++position) {
    for (Index tap = 0; tap < kernel.size(); ++tap) {
      const Index row = position / out.columns * stride + tap / kernel.columns - padding.rows;
      const Index column = position % out.columns * stride + tap % kernel.columns - padding.columns;
      if (row < 0 || row >= from.rows || column < 0 || column >= from.columns) continue;
      all.push_back({row * from.columns + column, tap, position});
    }
  }
  return all;
}

Architecture Architecture::at_width(Index other) const {
  Architecture copy = *this;
  copy.width = other;
  return copy;
}

std::vector<LayerShape> Architecture::layers() const {
  const InputLayout& layout = shape.layout;
  std::vector<LayerShape> all;
  Index inputs = has_convolutions() ? layout.channels : shape.inputs;
  Extent from = has_convolutions() ? Extent{layout.rows, layout.columns} : Extent{};
  for (Index i = 0; i < depth; ++i, inputs = width) {
    LayerShape& layer = all.emplace_back(LayerShape{inputs, width, from});
    if (!has_convolutions()) continue;
    layer.kernel = {layout.is_image() ? kernels[i] : 1, kernels[i]};
    layer.padding = {layout.is_image() ? padding : 0, padding};
    layer.stride = stride;
    from = layer.to();
  }
  all.push_back({width, shape.outputs, from, from});
  return all;
}

double Architecture::parameters() const {
  double count = 0;
  for (const LayerShape& layer : layers()) {
    count += (real(layer.kernel.size()) * real(layer.inputs) + 1) * real(layer.outputs);
  }
  return count;
}

double Architecture::activations() const {
  constexpr Index kLanes = 16;
  const std::vector<LayerShape> all = layers();
  double count = 0;
  for (Index i = 0; i < depth; ++i) {
    count += real(all[i].to().size()) * real(round_up(width, kLanes));
  }
  return count;
}

Index Architecture::chunk_rows() const {
  constexpr double kMostActivations = 4e6;
  if (!has_convolutions()) return kChunkRows;
  return std::lround(std::clamp(kMostActivations / activations(), 1.0, real(kChunkRows)));
}

Architecture architecture_of(const Cell& cell, const Shape& shape) {
  Architecture architecture{
      .shape = shape,
      .width = cell.has_width() ? cell.width() : 0,
      .depth = cell[kDepth].whole(),
      .activation = cell[kActivation].is("tanh") ? Activation::kTanh : Activation::kRelu,
      .loss = uses_cross_entropy(cell) ? Loss::kCrossEntropy : Loss::kSquared};
  if (cell[kKernels].is("none")) return architecture;
  for (const std::string_view size : split(*cell[kKernels].word(), ' ')) {
    architecture.kernels.push_back(std::lround(to_number(size).value_or(1)));
  }
  architecture.depth = std::ssize(architecture.kernels);
  architecture.stride = cell[kStride].whole();
  architecture.padding = cell[kPadding].whole();
  return architecture;
}

void check_architecture(const Architecture& architecture) {
  constexpr double kMostParameters = 1e15;
  const InputLayout& layout = architecture.shape.layout;
  if (architecture.has_convolutions() && !layout.is_known()) {
    refuse(
        "network.kernels needs inputs with a shape, and these {} have none that is plain; if they "
        "form a signal or an image, give data.shape, as in 28 x 28 or 3 channels x 32 x 32",
        counted(architecture.shape.inputs, "feature"));
  }
  const std::vector<LayerShape> layers = architecture.layers();
  for (Index i = 0; i < architecture.depth; ++i) {
    if (layers[i].to().size() > 0) continue;
    const Extent from = layers[i].from;
    refuse(
        "network.kernels: the inputs (data.shape = {}) are too short for convolution {}, whose "
        "kernel of {} gets {} with padding {}; use fewer or smaller kernels, a smaller "
        "network.stride or more network.padding",
        layout.text(), i + 1, architecture.kernels[i],
        layout.is_image() ? fmt::format("{} x {} points", from.rows, from.columns)
                          : counted(from.columns, "point"),
        architecture.padding);
  }
  if (architecture.parameters() > kMostParameters) {
    refuse("a network of width {} would have {:.2g} parameters, and the most is {:g}",
           architecture.width, architecture.parameters(), kMostParameters);
  }
}

}  // namespace ddsweep::network
