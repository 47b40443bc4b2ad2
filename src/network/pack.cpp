#include "network/pack.hpp"

#include <algorithm>
#include <limits>

#include "network/flush_denormals.hpp"

namespace ddsweep::network {
namespace {

void add_errors(const FloatExamples& set, RowRange rows, const float* outputs, Index kept,
                Errors& errors) {
  for (Index row = rows.first; row < rows.first + rows.count; ++row) {
    const std::span output(outputs, set.truth.outputs);
    for (Index k = 0; k < set.truth.outputs; ++k) {
      const double miss = double{output[k]} - set.targets[row * set.stride + k];
      const double factor = set.scale.factor(k);
      errors.trained_mse += miss * miss;
      errors.mse += miss * miss / (factor * factor);
      if (row < kept) {
        errors.predictions.push_back(static_cast<float>(output[k] / factor + set.scale.centre(k)));
      }
    }
    if (set.truth.are_classes()) {
      errors.error +=
          std::ranges::max_element(output) - output.begin() == set.truth.labels[row] ? 0 : 1;
    }
    outputs += set.stride;
  }
}

}  // namespace

FloatExamples::FloatExamples(const Examples& examples, const Standardiser& target_scale,
                             bool sparse)
    : inputs(examples.inputs, sparse),
      truth(examples.targets),
      scale(target_scale),
      stride(round_up(truth.outputs, simd_lanes<float>())),
      targets(examples.size() * stride) {
  for (Index row = 0; row < examples.size(); ++row) {
    for (Index k = 0; k < truth.outputs; ++k) {
      targets[row * stride + k] =
          static_cast<float>((truth.at(row, k) - scale.centre(k)) * scale.factor(k));
    }
  }
}

Pack::Pack(std::span<const State* const> networks) : hidden_layer_(networks) {
  const Index lanes = simd_lanes<float>();
  for (const State* network : networks) stride_ += output_layers_.emplace_back(*network).width();
  // Room for the last network's spill, in an odd number of vectors: an even number would put the
  // same unit of many examples in the same cache set.
  stride_ = (ceil_div(stride_, lanes) + 1) / 2 * 2 * lanes + lanes;
  hidden_.resize(kChunkRows * stride_);
  gradients_.resize(hidden_.size());
  outputs_.resize(kChunkRows * round_up(networks.front()->weights.shape.outputs, lanes));
}

void Pack::train_epoch(const FloatExamples& set, std::span<const std::int32_t> order,
                       Index batch_size, std::span<const Rates> rates) {
  const FlushDenormals flush;
  hidden_layer_.set_rates(rates);
  for (std::size_t i = 0; i < rates.size(); ++i) output_layers_[i].set_rates(rates[i]);
  while (!order.empty()) {
    const Index batch = std::min(batch_size, std::ssize(order));
    const auto scale = static_cast<float>(2 / real(batch * set.truth.outputs));
    for (Index done = 0, count = 0; done < batch; done += count) {
      count = std::min(kChunkRows, batch - done);
      const Update update{done == 0, done + count == batch};
      train_chunk(set, order.subspan(done, count), scale, update);
    }
    order = order.subspan(batch);
  }
}

void Pack::train_chunk(const FloatExamples& set, std::span<const std::int32_t> rows, float scale,
                       const Update& update) {
  chunk_.gather(set.inputs, rows);
  hidden_layer_.forward(chunk_, {hidden_.data(), stride_});
  Index unit = 0;
  for (OutputLayer& layer : output_layers_) {
    layer.forward({&hidden_[unit], stride_}, chunk_.rows(), {outputs_.data(), set.stride});
    subtract_targets({set.targets.data(), set.stride}, rows, scale, outputs_.data());
    layer.backward({&hidden_[unit], stride_}, chunk_.rows(), {outputs_.data(), set.stride},
                   {&gradients_[unit], stride_}, update);
    unit += layer.width();
  }
  hidden_layer_.backward(chunk_, {hidden_.data(), stride_}, {gradients_.data(), stride_}, update);
}

std::vector<Errors> Pack::evaluate(const FloatExamples& set, Index kept) {
  const FlushDenormals flush;
  std::vector<Errors> all(output_layers_.size());
  std::vector<float> activity(stride_);
  for (Index first = 0; first < set.size(); first += kChunkRows) {
    chunk_.point_at(set.inputs, first);
    hidden_layer_.forward(chunk_, {hidden_.data(), stride_});
    for (Index row = 0; row < chunk_.rows(); ++row) {
      std::transform(activity.begin(), activity.end(), &hidden_[row * stride_], activity.begin(),
                     std::plus());
    }
    Index unit = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      output_layers_[i].forward({&hidden_[unit], stride_}, chunk_.rows(),
                                {outputs_.data(), set.stride});
      add_errors(set, {first, chunk_.rows()}, outputs_.data(), kept, all[i]);
      unit += output_layers_[i].width();
    }
  }
  auto unit = activity.begin();
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].mse /= real(set.size());
    all[i].trained_mse /= real(set.size());
    all[i].error = set.truth.are_classes() ? all[i].error / real(set.size())
                                           : std::numeric_limits<double>::quiet_NaN();
    all[i].dead_units = std::count(unit, unit + output_layers_[i].width(), 0.0F);
    unit += output_layers_[i].width();
  }
  return all;
}

void Pack::unpack(std::size_t network, State& state) const {
  hidden_layer_.unpack(network, state);
  output_layers_[network].unpack(state);
}

}  // namespace ddsweep::network
