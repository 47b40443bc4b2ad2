#include "network/keys.hpp"

namespace ddsweep::network {

std::vector<Parameter> own_parameters() {
  using enum Parameter::Type;
  return {
      {.key = kSwitchPoint,
       .meaning = "width from which weight reuse is off; also `threshold` or `never`",
       .type = kWhole,
       .fallback = "0",
       .most = 1e8,
       .words = {"threshold"},
       .infinity = "never",
       .marker = "reuse off"},
      {.key = kMaxEpochs,
       .meaning = "passes over the training examples",
       .type = kWhole,
       .fallback = "6000",
       .most = 1e9,
       .column = "max_epochs"},
      {kBatch, "examples in each step", kWhole, "128", 1, 1e9},
      {kStep, "learning rate", kReal, "0.01", 0, 1e30},
      {kMomentum, "momentum, as in PyTorch", kReal, "0.95", 0, 1},
      {kWeightDecay, "this times each weight and bias is added to its gradient", kReal, "0", 0,
       1e30},
      {kInitScale, "factor on the Glorot weights of a start from scratch", kReal, "1", 0, 1e30},
      {.key = kGrowthScale,
       .meaning = "the deviation of the weights that a grown network adds",
       .fallback = "0.1",
       .most = 1e30,
       .used_if = {{kSwitchPoint, {"0"}, true}}},
      {.key = kScratchEpochs,
       .meaning = "same, or cumulative: a scratch network gets as many epochs as a chain has had "
                  "at its width",
       .type = kWord,
       .fallback = "same",
       .words = {"same", "cumulative"}},
      {.key = kSchedule,
       .meaning = "constant, or belkin: below the threshold the step falls 10% every 500 epochs "
                  "and training ends at zero training error",
       .type = kWord,
       .fallback = "constant",
       .words = {"constant", "belkin"}},
      {kPatience,
       "stop after this many epochs without a lower validation loss, and report the best epoch; 0 "
       "never stops early",
       kWhole, "0", 0, 1e9},
      {.key = kValidationSamples,
       .meaning = "with patience: examples held out of both the training subset and the test set",
       .type = kWhole,
       .fallback = "1000",
       .least = 1,
       .most = 1e9,
       .used_if = {{kPatience, {"0"}, true}}},
      measure_flag(kMeasureHistory, "losses, errors and norm at log-spaced epochs")};
}

std::vector<Column> own_columns(const Job& job) {
  std::vector<Column> columns{
      {kEpochs, "epochs run", true},
      {kCumulativeEpochs, "epochs run by this network and all that it grew from", true},
      {kBestEpoch, "the epoch whose weights are reported", true},
      {kGrown, "1 if the network grew from a trained one", true},
      {kDeadUnits, "hidden units that no training example activates", true}};
  if (std::ranges::any_of(job.list(kScratchEpochs),
                          [](Value one) { return one.is("cumulative"); })) {
    columns.push_back(
        {kShortTestMse, "test loss after only network.epochs", false, "short-run test loss"});
  }
  return columns;
}

}  // namespace ddsweep::network
