#include "network/keys.hpp"

namespace ddsweep::network {

std::vector<Parameter> own_parameters() {
  using enum Parameter::Type;
  const auto choice = [](Name key, const char* meaning, const std::vector<std::string>& words) {
    return Parameter{
        .key = key, .meaning = meaning, .type = kWord, .fallback = words[0], .words = words};
  };
  const auto size = [](Name key, const char* meaning, double least, double most,
                       bool is_for_kernels) {
    return Parameter{.key = key,
                     .meaning = meaning,
                     .type = kWhole,
                     .fallback = number_text(least),
                     .least = least,
                     .most = most,
                     .used_if = {{kKernels, {"none"}, is_for_kernels}},
                     .must_be_used = true};
  };
  return {
      {.key = kSwitchPoint,
       .meaning = "width from which weight reuse is off; also `threshold` or `never`",
       .type = kWhole,
       .fallback = "0",
       .most = 1e8,
       .words = {"threshold"},
       .infinity = "never",
       .marker = "reuse off"},
      {.key = kKernels,
       .meaning = "sizes such as 5 3 3: the hidden layers are convolutions of `width` channels",
       .type = kSizes,
       .fallback = "none",
       .least = 1,
       .most = 1000,
       .words = {"none"}},
      size(kDepth, "without kernels: hidden layers, each of `width` units", 1, 100, false),
      size(kStride, "of every convolution", 1, 1000, true),
      size(kPadding, "zeros on each side of every convolution's input", 0, 1000, true),
      choice(kActivation, "relu or tanh", {"relu", "tanh"}),
      choice(kLoss, "mse or cross_entropy", {"mse", "cross_entropy"}),
      choice(kOptimizer, "sgd, adam or adamw, as in PyTorch", {"sgd", "adam", "adamw"}),
      choice(kInit, "the weights of a start from scratch: glorot, pytorch or he",
             {"glorot", "pytorch", "he"}),
      {.key = kMaxEpochs,
       .meaning = "passes over the training examples",
       .type = kWhole,
       .fallback = "6000",
       .most = 1e9,
       .column = "max_epochs",
       .other_names = {"max_epochs", "num_epochs"}},
      {.key = kBatch,
       .meaning = "examples in each step",
       .type = kWhole,
       .fallback = "128",
       .least = 1,
       .most = 1e9,
       .other_names = {"batch_size"}},
      {.key = kStep,
       .meaning = "learning rate; for adam and adamw the default is 0.001",
       .fallback = "0.01",
       .most = 1e30,
       .fallback_if = {{{kOptimizer, {"adam", "adamw"}}, "0.001"}},
       .other_names = {"learning_rate", "lr", "step_size"}},
      {.key = kMomentum,
       .meaning = "momentum of sgd, as in PyTorch",
       .fallback = "0.95",
       .most = 1,
       .used_if = {{kOptimizer, {"sgd"}}},
       .must_be_used = true},
      {kWeightDecay,
       "this times each weight and bias is added to its gradient; adamw adds it to the step's "
       "direction",
       kReal, "0", 0, 1e30},
      {kInitScale, "factor on the weights of a start from scratch", kReal, "1", 0, 1e30},
      {.key = kGrowthScale,
       .meaning = "the deviation of the weights that a grown network adds",
       .fallback = "0.1",
       .most = 1e30,
       .used_if = {{kSwitchPoint, {"0"}, true}}},
      choice(kScratchEpochs,
             "same, or cumulative: a scratch network gets as many epochs as a chain has had at its "
             "width",
             {"same", "cumulative"}),
      choice(kSchedule,
             "constant; cosine, from the step to 0 over the epochs; or belkin: below the threshold "
             "the step falls 10% every 500 epochs and training ends at zero training error",
             {"constant", "cosine", "belkin"}),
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
      {kDeadUnits, "hidden units or channels that no training example activates", true}};
  const auto has = [&](Name key, const char* word) {
    return std::ranges::count(job.list(key), Value(Name(word))) > 0;
  };
  if (has(kLoss, "cross_entropy")) {
    std::ranges::copy(cross_entropy_columns(), std::back_inserter(columns));
  }
  if (!has(kScratchEpochs, "cumulative")) return columns;
  columns.push_back(
      {kShortTestMse, "test loss after only network.epochs", false, "short-run test loss"});
  if (has(kLoss, "cross_entropy")) {
    columns.push_back({kShortTestCrossEntropy, "test cross-entropy after only network.epochs",
                       false, "short-run test cross-entropy"});
  }
  return columns;
}

}  // namespace ddsweep::network
