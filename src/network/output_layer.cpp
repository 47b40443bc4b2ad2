#include "network/output_layer.hpp"

#include <algorithm>
#include <cmath>

namespace ddsweep::network {

void OutputLayer::for_each_parameter(auto& layer, const auto& visit) {
  for (Index output = 0; output < layer.outputs_; ++output) {
    for (Index unit = 0; unit < layer.width_; ++unit) {
      visit(unit * layer.outputs_ + output, layer.by_output_,
            output * layer.by_output_.width + unit);
    }
    visit(layer.width_ * layer.outputs_ + output, layer.bias_, output);
  }
}

// The weights have one more row, which stays zero.
OutputLayer::OutputLayer(const State& network)
    : width_(network.weights.width),
      outputs_(network.weights.shape.outputs),
      by_output_(outputs_ + 1, round_up(width_, simd_lanes<float>())),
      bias_(1, round_up(outputs_, simd_lanes<float>())),
      by_unit_(width_ * bias_.width) {
  for_each_parameter(*this, [&](Index own, Tile& tile, Index place) {
    tile.weights[place] = network.weights.output[own];
    tile.velocity[place] = network.velocity.output[own];
  });
  refresh_by_unit();
}

void OutputLayer::unpack(State& state) const {
  for_each_parameter(*this, [&](Index own, const Tile& tile, Index place) {
    state.weights.output[own] = tile.weights[place];
    state.velocity.output[own] = tile.velocity[place];
  });
}

void OutputLayer::refresh_by_unit() {
  const Index stride = bias_.width;
  for (Index output = 0; output < outputs_; ++output) {
    const float* row = &by_output_.weights[output * by_output_.width];
    for (Index unit = 0; unit < width_; ++unit) by_unit_[unit * stride + output] = row[unit];
  }
}

bool OutputLayer::is_finite() const {
  return std::ranges::all_of(std::span(bias_.weights).first(outputs_),
                             [](float bias) { return std::isfinite(bias); });
}

void OutputLayer::set_rates(const Rates& rates) {
  // The lanes past the last unit see a neighbour's activations, and must not learn from them.
  for (Index unit = 0; unit < width_; ++unit) by_output_.set_rates(unit, rates);
  for (Index output = 0; output < outputs_; ++output) bias_.set_rates(output, rates);
}

void OutputLayer::forward(Rows<const float> hidden, Index rows, Rows<float> outputs) const {
  multiply(Product<float>{{rows, width_, outputs_},
                          {hidden.data, hidden.stride, 1},
                          {by_unit_.data(), bias_.width},
                          outputs,
                          {bias_.weights.data(), 0}});
}

void OutputLayer::backward(Rows<const float> hidden, Index rows, Rows<const float> at_outputs,
                           Rows<float> at_hidden, const Update& update) {
  const Entries<float> misses{at_outputs.data, at_outputs.stride, 1};
  multiply(Product<float>{{rows, outputs_, width_},
                          misses,
                          {by_output_.weights.data(), by_output_.width},
                          at_hidden,
                          {&by_output_.weights[outputs_ * by_output_.width], 0}});
  train_dense(misses.transposed(), hidden, rows, update, by_output_, {0, outputs_});
  train_dense(kBiasInputs, at_outputs, rows, update, bias_, {0, 1});
  if (update.last) refresh_by_unit();
}

}  // namespace ddsweep::network
