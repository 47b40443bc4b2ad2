#include "network/layer.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/dense/sparse_product.hpp"

namespace ddsweep::network {

Layer::Layer(const LayerShape& shape, Activation activation, Activation below)
    : shape_(shape),
      activation_(activation),
      below_(below),
      links_to_(shape.to().size()),
      links_from_(shape.from.size()),
      tile_(shape.fan_in() + 1, padded_width(shape.outputs)) {
  for (const Link& link : shape.links()) {
    links_to_[link.to].push_back(link);
    links_from_[link.from].push_back(link);
  }
}

void Layer::add_array(const std::vector<float>& values) {
  tile_.add_array();
  for (Index row = 0; row < tile_.rows; ++row) {
    std::copy_n(&values[row * shape_.outputs], shape_.outputs,
                &tile_.arrays.back()[row * tile_.width]);
  }
}

std::vector<float> Layer::read_array(std::size_t array) const {
  std::vector<float> values(shape_.parameters());
  for (Index row = 0; row < tile_.rows; ++row) {
    std::copy_n(&tile_.arrays[array][row * tile_.width], shape_.outputs,
                &values[row * shape_.outputs]);
  }
  return values;
}

bool Layer::has_finite_bias() const {
  return std::ranges::all_of(std::span(tile_.weights(shape_.fan_in()), shape_.outputs),
                             [](float bias) { return std::isfinite(bias); });
}

void Layer::set_rates(const Rates& rates) {
  for (Index output = 0; output < shape_.outputs; ++output) tile_.set_rates(output, rates);
}

// The left factor is always activations or the gradients at them, which ReLU fills with zeros. Each
// entry serves too few columns of an output layer for skipping to pay.
void Layer::add(const Product<float>& product) const {
  activation_ == Activation::kNone ? multiply(product) : multiply_sparse(product);
}

void Layer::sum_over(std::span<const Link> links, Product<float> product,
                     const auto& operands) const {
  product.start = {};
  for (const Link& link : links) {
    std::tie(product.left, product.right) = operands(link);
    add(product);
    product.start = product.result;
  }
  for (Index row = 0; row < product.size.rows && links.empty(); ++row) {
    std::fill_n(product.result.from(row, 0).data,
                round_up(product.size.columns, simd_lanes<float>()), 0);
  }
}

void Layer::forward(const Maps& inputs, const Maps& outputs) const {
  for (Index to = 0; to < std::ssize(links_to_); ++to) {
    const Rows<float> sums = outputs.at(to);
    sum_over(links_to_[to], {{inputs.rows, shape_.inputs, shape_.outputs}, {}, {}, sums},
             [&](const Link& link) {
               return std::pair(entries_of(inputs.at(link.from)), weights_of(link.tap));
             });
    activate(activation_, sums, tile_.weights(shape_.fan_in()), sums,
             {inputs.rows, shape_.outputs});
  }
}

void Layer::pass_back_at_once(const Maps& inputs, const Maps& gradients,
                              AlignedVector<float>& scratch) {
  const Index stride = padded_width(shape_.inputs);
  make_room(scratch, inputs.rows * stride);
  const Rows<float> at_inputs{scratch.data(), stride};
  for (Index from = 0; from < std::ssize(links_from_); ++from) {
    std::fill_n(at_inputs.data, inputs.rows * stride, 0);
    for (const Link& link : links_from_[from]) {
      add_sparse_gradients({{inputs.rows, shape_.inputs, shape_.outputs},
                            inputs.at(from),
                            weights_of(link.tap),
                            gradients.at(link.to),
                            at_inputs,
                            tile_.sums(link.tap * shape_.inputs)});
    }
    differentiate(below_, at_inputs, inputs.at(from), {inputs.rows, shape_.inputs});
  }
}

// A few outputs would leave most lanes empty, so their gradient is summed in its transpose.
void Layer::add_gradient(ProductSize size, Rows<const float> inputs, Rows<const float> gradients,
                         Rows<float> sums, Rows<float> spare) const {
  if (activation_ != Activation::kNone ||
      size.columns >= std::min(size.rows, simd_lanes<float>())) {
    return add({size, entries_of(inputs).transposed(), gradients, sums});
  }
  transpose(sums, size.rows, size.columns, spare);
  add({{size.columns, size.depth, size.rows}, entries_of(gradients).transposed(), inputs, spare});
  transpose(spare, size.columns, size.rows, sums);
}

// The weights are transposed a panel at a time, which costs less than keeping a second copy fresh.
void Layer::pass_back_in_turn(const Maps& inputs, const Maps& gradients,
                              AlignedVector<float>& scratch) {
  const Index rows = inputs.rows;
  const Index panel = sparse_panel(shape_.inputs);
  const Index stride = padded_width(panel);
  make_room(scratch, (rows + (shape_.kernel.size() + 1) * shape_.outputs) * stride);
  const Rows<float> at_inputs{scratch.data(), stride};
  const auto transposed = [&](Index tap) { return at_inputs.from(rows + tap * shape_.outputs, 0); };
  for (Index first = 0; first < shape_.inputs; first += panel) {
    const Index count = std::min(panel, shape_.inputs - first);
    for (Index tap = 0; tap < shape_.kernel.size(); ++tap) {
      transpose(weights_of(tap).from(first, 0), count, shape_.outputs, transposed(tap));
    }
    for (Index from = 0; from < std::ssize(links_from_); ++from) {
      const Rows<float> own = inputs.at(from, first);
      for (const Link& link : links_from_[from]) {
        add_gradient({count, rows, shape_.outputs}, own, gradients.at(link.to),
                     tile_.sums(link.tap * shape_.inputs + first),
                     transposed(shape_.kernel.size()));
      }
      sum_over(links_from_[from], {{rows, shape_.outputs, count}, {}, {}, at_inputs},
               [&](const Link& link) {
                 return std::pair(entries_of(gradients.at(link.to)), transposed(link.tap));
               });
      differentiate(below_, at_inputs, own, {rows, count});
    }
  }
}

void Layer::backward(const Maps& inputs, const Maps& gradients, const Update& update,
                     AlignedVector<float>& scratch) {
  const RowRange weights{0, shape_.fan_in()};
  begin_update(update, tile_, weights);
  if (below_ == Activation::kRelu && fuses_gradients(shape_.outputs)) {
    pass_back_at_once(inputs, gradients, scratch);
  } else {
    pass_back_in_turn(inputs, gradients, scratch);
  }
  end_update(update, tile_, weights);
  train_bias(gradients.at(0), inputs.rows * std::ssize(links_to_), update, tile_, weights.count);
}

}  // namespace ddsweep::network
