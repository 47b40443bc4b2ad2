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
constexpr double kPerExample = 500;
constexpr double kUpdatePerWeight = 8;
constexpr double kPerUpdate = 2e4;
constexpr Index kFloatLanes = 16;

// Weights and velocity, as they are, packed, and on their way to a checkpoint.
constexpr double kBytesPerWeight = 56;
constexpr double kActivationsPerUnit = 64;  // in the bytes of so many weights
constexpr double kBytesPerNonzero = 11;
constexpr double kBytesPerTarget = 12;
constexpr double kBytesPerExample = 100;

}  // namespace

TrainingCost::TrainingCost(const Sweep& sweep, const Cell& cell)
    : data_(sweep.data.first()),
      test_(TestExamples::of(data_)),
      shape_(sweep.data.shape(cell)),
      samples_(cell.samples()),
      regime_(cell) {}

double TrainingCost::epoch(Index examples, Index units, Index networks) const {
  const double inputs = real(shape_.inputs);
  const double lanes = real(std::max(round_up(units, kFloatLanes), 2 * kFloatLanes));
  const double hidden =
      test_.inputs.prefers_sparse()
          ? inputs * test_.density * (kSparsePerLane * lanes + kSparsePerPack)
          : inputs * (kDensePerUnit * real(units) + kDensePerNetwork * real(networks));
  const double output = real(round_up(shape_.outputs, kFloatLanes)) *
                        (kOutputPerUnit * real(units) + kOutputPerNetwork * real(networks));
  const double updates = real(ceil_div(examples, std::min(regime_.batch, kChunkRows)));
  const double checks = real((regime_.is_belkin ? examples : 0) + regime_.validation_samples);
  return (real(examples) + checks / 2) * (hidden + output + kPerExample) +
         updates * (kUpdatePerWeight * inputs * lanes + kPerUpdate);
}

Estimate TrainingCost::task(std::span<const Lineage> lineages) const {
  const double inputs = real(shape_.inputs);
  const double outputs = real(shape_.outputs);
  Estimate estimate{.may_end_early = regime_.patience > 0 || regime_.is_belkin};
  for (const auto pack : packs_of(lineages)) {
    for (std::size_t rung = 0;; ++rung) {
      Index units = 0;
      Index networks = 0;
      for (const Lineage& lineage : pack) {
        if (rung >= lineage.widths.size()) continue;
        units += lineage.widths[rung];
        ++networks;
        estimate.cost += epoch(samples_ + test_.size(), lineage.widths[rung], 1) / 2;
      }
      if (networks == 0) break;
      estimate.cost += real(pack[pack.size() * 3 / 4].epochs) * epoch(samples_, units, networks);
      estimate.bytes = std::max(
          estimate.bytes, kBytesPerWeight * real(units) * (inputs + outputs + kActivationsPerUnit));
    }
  }
  const double examples = real(samples_ + regime_.validation_samples);
  const double table_bytes = data_.test.inputs.bytes.empty() ? sizeof(double) : 1;
  const double input_bytes =
      test_.inputs.prefers_sparse() ? kBytesPerNonzero * test_.density : sizeof(float);
  // Validation examples are cut from a second draw.
  estimate.bytes += (examples + real(test_.size())) *
                        (inputs * input_bytes + kBytesPerTarget * outputs + kBytesPerExample) +
                    examples * inputs * table_bytes * (regime_.patience > 0 ? 2 : 1);
  return estimate;
}

}  // namespace ddsweep::network
