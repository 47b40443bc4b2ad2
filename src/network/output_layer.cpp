#include "network/output_layer.hpp"

#include <algorithm>
#include <cmath>

namespace ddsweep::network {

OutputLayer::OutputLayer(const State& network)
    : width_(network.weights.width),
      outputs_(network.weights.shape.outputs),
      stride_(round_up(outputs_, simd_lanes<float>())),
      weights_((width_ + 1) * stride_),
      velocity_(weights_.size()),
      transposed_((outputs_ + 1) * round_up(width_, simd_lanes<float>())) {
  for (Index row = 0; row <= width_; ++row) {
    std::copy_n(&network.weights.output[row * outputs_], outputs_, &weights_[row * stride_]);
    std::copy_n(&network.velocity.output[row * outputs_], outputs_, &velocity_[row * stride_]);
  }
}

void OutputLayer::unpack(State& state) const {
  for (Index row = 0; row <= width_; ++row) {
    std::copy_n(&weights_[row * stride_], outputs_, &state.weights.output[row * outputs_]);
    std::copy_n(&velocity_[row * stride_], outputs_, &state.velocity.output[row * outputs_]);
  }
}

bool OutputLayer::is_finite() const {
  return std::ranges::all_of(std::span(&weights_[width_ * stride_], outputs_),
                             [](float bias) { return std::isfinite(bias); });
}

void OutputLayer::forward(Rows<const float> hidden, Index rows, Rows<float> outputs) const {
  multiply({hidden.data, hidden.stride, 1}, {weights_.data(), stride_},
           {&weights_[width_ * stride_], 0}, outputs, {rows, width_, outputs_});
}

void OutputLayer::backward(Rows<const float> hidden, Index rows, Rows<const float> at_outputs,
                           Rows<float> at_hidden, const Update& update, float step) {
  const Index padded = std::ssize(transposed_) / (outputs_ + 1);
  for (Index output = 0; output < outputs_ && update.first; ++output) {
    for (Index unit = 0; unit < width_; ++unit) {
      transposed_[output * padded + unit] = weights_[unit * stride_ + output];
    }
  }
  multiply({at_outputs.data, at_outputs.stride, 1}, {transposed_.data(), padded},
           {&transposed_[outputs_ * padded], 0}, at_hidden, {rows, outputs_, width_});

  const auto add_gradient = [&](Entries activations, Index first, Index count) {
    float* velocity = &velocity_[first * stride_];
    multiply(activations, at_outputs, {velocity, stride_}, {velocity, stride_},
             {count, rows, outputs_});
  };
  constexpr float kBiasInput = 1;
  begin_update(update, weights_.data(), velocity_.data(), std::ssize(weights_));
  add_gradient({hidden.data, 1, hidden.stride}, 0, width_);
  add_gradient({&kBiasInput, 0, 0}, width_, 1);
  if (update.last) end_update(step, weights_.data(), velocity_.data(), std::ssize(weights_));
}

}  // namespace ddsweep::network
