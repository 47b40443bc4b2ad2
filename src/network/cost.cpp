#include "network/cost.hpp"

namespace ddsweep::network {
namespace {

// Measured, in operations at the speed of a large float64 product.
constexpr double kSparsePerLane = 2.4;  // these four are for each input that is touched
constexpr double kSparsePerPack = 60;
constexpr double kDensePerUnit = 2.2;
constexpr double kDensePerNetwork = 40;
constexpr double kOutputPerUnit = 3;  // these two for each output
constexpr double kOutputPerNetwork = 60;
constexpr double kUpperPerWeight = 3.2;  // these for each link between hidden layers
constexpr double kUpperPerUnit = 12;
constexpr double kSkippingShare = 0.65;  // of that work, which is left without ReLU's zeros
constexpr Index kSkippingWidth = 48;
constexpr double kPerActivation = 20;
constexpr double kPerTanh = 60;
constexpr double kPerSoftmax = 800;
constexpr double kAdamPerWeight = 24;
constexpr double kPerExample = 500;
constexpr double kUpdatePerWeight = 8;
constexpr double kPerUpdate = 2e4;
constexpr Index kFloatLanes = 16;

// An array is in training or on its way to a checkpoint, and one is being moved between the two.
constexpr double kBytesPerArray = 8;
constexpr double kBytesPerWeight = 8;
constexpr double kBytesPerNonzero = 11;
constexpr double kBytesPerTarget = 12;
constexpr double kBytesPerExample = 100;

}  // namespace

TrainingCost::TrainingCost(const Sweep& sweep, const Cell& cell)
    : data_(sweep.data.first()),
      test_(TestExamples::of(data_)),
      architecture_(architecture_of(cell, sweep.data.shape(cell))),
      samples_(cell.samples()),
      regime_(cell) {}

double TrainingCost::epoch(Index examples, std::span<const Index> widths) const {
  const bool is_tanh = architecture_.activation == Activation::kTanh;
  double pass = kPerExample;  // for one example
  double weights = 0;
  Index units = 0;
  for (const Index width : widths) {
    const Architecture own = architecture_.at_width(width);
    const std::vector<LayerShape> layers = own.layers();
    const double share = !is_tanh && width > kSkippingWidth ? kSkippingShare : 1;
    for (Index i = 1; i < own.depth; ++i) {
      pass += real(layers[i].to().size() * layers[i].kernel.size()) *
              real(round_up(width, kFloatLanes)) *
              (share * kUpperPerWeight * real(width) + kUpperPerUnit);
      weights += real(layers[i].parameters());
    }
    pass += real(layers.back().from.size() * round_up(own.shape.outputs, kFloatLanes)) *
            (kOutputPerUnit * real(width) + kOutputPerNetwork);
    pass += own.activations() * (is_tanh ? kPerTanh : kPerActivation);
    pass += own.loss == Loss::kCrossEntropy ? kPerSoftmax : 0;
    units += width;
  }
  const LayerShape first = architecture_.layers().front();
  const double inputs = real(first.fan_in());
  const double lanes = real(std::max(round_up(units, kFloatLanes), 2 * kFloatLanes));
  pass += test_.inputs.prefers_sparse() && !architecture_.has_convolutions()
              ? inputs * test_.density * (kSparsePerLane * lanes + kSparsePerPack)
              : real(first.to().size()) * inputs *
                    (kDensePerUnit * real(units) + kDensePerNetwork * real(std::ssize(widths)));
  const double updates = real(ceil_div(examples, std::min(regime_.batch, kChunkRows)));
  const double checks = real((regime_.is_belkin ? examples : 0) + regime_.validation_samples);
  const double per_weight = kUpdatePerWeight + (regime_.uses_adam ? kAdamPerWeight : 0);
  return (real(examples) + checks / 2) * pass +
         updates * (per_weight * (inputs * lanes + 2 * weights) + kPerUpdate);
}

double TrainingCost::bytes(Index width) const {
  const Architecture own = architecture_.at_width(width);
  const Index arrays = regime_.arrays() + (regime_.patience > 0 ? 1 : 0);
  return own.parameters() * (kBytesPerArray * real(arrays) + kBytesPerWeight) +
         2 * sizeof(float) * own.activations() * real(own.chunk_rows());
}

Estimate TrainingCost::task(std::span<const Lineage> lineages) const {
  const double inputs = real(architecture_.shape.inputs);
  const double outputs = real(architecture_.shape.outputs);
  Estimate estimate{.may_end_early = regime_.patience > 0 || regime_.is_belkin};
  for (const auto pack : packs_of(lineages, architecture_)) {
    for (std::size_t rung = 0;; ++rung) {
      std::vector<Index> widths;
      double pack_bytes = 0;
      for (const Lineage& lineage : pack) {
        if (rung >= lineage.widths.size()) continue;
        pack_bytes += bytes(widths.emplace_back(lineage.widths[rung]));
        estimate.parallel_cost += epoch(samples_ + test_.size(), {&widths.back(), 1}) / 2;
      }
      if (widths.empty()) break;
      estimate.cost += real(pack[pack.size() * 3 / 4].epochs) * epoch(samples_, widths);
      estimate.bytes = std::max(estimate.bytes, pack_bytes);
    }
  }
  estimate.cost += estimate.parallel_cost;
  const double examples = real(samples_ + regime_.validation_samples);
  const double table_bytes = data_.test.inputs.value_bytes();
  const double input_bytes = architecture_.has_convolutions() ? 0
                             : test_.inputs.prefers_sparse()  ? kBytesPerNonzero * test_.density
                                                              : sizeof(float);
  const double converted_tests = data_.test.inputs.is_large() ? 0 : real(test_.size());
  // Validation examples are cut from a second draw.
  estimate.bytes +=
      (examples + real(test_.size())) * (kBytesPerTarget * outputs + kBytesPerExample) +
      (examples + converted_tests) * inputs * input_bytes +
      examples * inputs * table_bytes * (regime_.patience > 0 ? 2 : 1);
  return estimate;
}

}  // namespace ddsweep::network
