// The networks' own keys and columns.
#pragma once

#include "ddsweep/model/row.hpp"
#include "network/optimizer.hpp"

namespace ddsweep::network {

inline const Name kSwitchPoint("sweep.switch_point");
inline const Name kKernels("network.kernels");
inline const Name kDepth("network.depth");
inline const Name kStride("network.stride");
inline const Name kPadding("network.padding");
inline const Name kActivation("network.activation");
inline const Name kLoss("network.loss");
inline const Name kOptimizer("network.optimizer");
inline const Name kInit("network.init");
inline const Name kMaxEpochs("network.epochs");
inline const Name kBatch("network.batch");
inline const Name kStep("network.step");
inline const Name kMomentum("network.momentum");
inline const Name kWeightDecay("network.weight_decay");
inline const Name kInitScale("network.init_scale");
inline const Name kGrowthScale("network.growth_scale");
inline const Name kScratchEpochs("network.scratch_epochs");
inline const Name kSchedule("network.schedule");
inline const Name kPatience("network.patience");
inline const Name kValidationSamples("network.validation_samples");
inline const Name kMeasureHistory("measure.history");

inline const Name kEpoch("epoch");
inline const Name kEpochs("epochs");
inline const Name kCumulativeEpochs("cumulative_epochs");
inline const Name kBestEpoch("best_epoch");
inline const Name kGrown("grown");
inline const Name kDeadUnits("dead_units");
inline const Name kShortTestMse("short_test_mse");
inline const Name kShortTestCrossEntropy("short_test_cross_entropy");

std::vector<Parameter> own_parameters();
std::vector<Column> own_columns(const Job& job);

/// Whether a network grows from the one before it on its ladder, or is the first of a chain.
inline bool reuses_weights(const Cell& cell) {
  return real(cell.width()) < cell[kSwitchPoint].number();
}

inline bool uses_cross_entropy(const Cell& cell) { return cell[kLoss].is("cross_entropy"); }

/// What networks must have in common to be trained side by side.
struct Regime {
  explicit Regime(const Cell& cell)
      : epochs(cell[kMaxEpochs].whole()),
        batch(cell[kBatch].whole()),
        patience(cell[kPatience].whole()),
        validation_samples(cell[kValidationSamples].whole()),
        is_belkin(cell[kSchedule].is("belkin")),
        is_cosine(cell[kSchedule].is("cosine")),
        is_cumulative(cell[kScratchEpochs].is("cumulative")),
        uses_adam(!cell[kOptimizer].is("sgd")) {}

  /// The weights, and the optimiser's state for them.
  [[nodiscard]] std::size_t arrays() const { return uses_adam ? kAdamArrays : kSgdArrays; }

  Index epochs;
  Index batch;
  Index patience;
  Index validation_samples;  ///< zero without patience
  bool is_belkin;
  bool is_cosine;
  bool is_cumulative;
  bool uses_adam;  ///< or AdamW
};

}  // namespace ddsweep::network
