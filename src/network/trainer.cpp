#include "network/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "ddsweep/core/random.hpp"
#include "ddsweep/data/sample.hpp"

namespace ddsweep::network {
namespace {

using Stage = Learner::Stage;

// Validation examples follow the training subset in the seed's order, with the same label noise.
Examples noisy_examples(const Dataset& data, const Cell& cell, Index first, Index count) {
  Examples examples = draw_examples(data, cell.seed(), count == 0 ? 0 : first + count);
  examples.targets = with_label_noise(std::move(examples.targets), cell.seed(), cell.label_noise());
  if (first == 0 || count == 0) return examples;
  return examples.slice(first, count);
}

Examples measured_examples(const Dataset& data, const Cell& cell, Index count) {
  Examples examples = draw_validation(data, cell.seed(), count);
  examples.targets = with_label_noise(std::move(examples.targets), cell.seed(), cell.label_noise(),
                                      Purpose::kNoisyValidation);
  return examples;
}

// Ten epochs to a decade, as far as whole numbers allow.
bool is_log_spaced(Index epoch) {
  return epoch > 0 &&
         std::lround(std::pow(10, std::round(10 * std::log10(real(epoch))) / 10)) == epoch;
}

}  // namespace

Trainer::Trainer(const Sweep& sweep, const Dataset& data, const FloatExamples& test,
                 const Cell& cell)
    : regime_(cell),
      keeps_history_(sweep.job.is_on(kMeasureHistory)),
      test_set_(test),
      seed_(cell.seed()),
      threshold_(sweep.threshold(cell)),
      train_(noisy_examples(data, cell, 0, cell.samples())),
      validation_(noisy_examples(data, cell, cell.samples(), regime_.validation_samples)),
      measured_(measured_examples(data, cell, sweep.job[kValidation].whole())),
      train_set_(train_, data.target_scale, test.inputs.prefers_sparse()),
      validation_set_(validation_, data.target_scale, test.inputs.prefers_sparse()),
      measured_set_(measured_, data.target_scale, test.inputs.prefers_sparse()) {}

std::vector<Values> Trainer::measure(Pack& pack, std::span<const Errors> train,
                                     std::span<const Errors> test) const {
  const auto validation =
      measured_.size() > 0 ? pack.evaluate(measured_set_) : std::vector<Errors>();
  std::vector<Values> all;
  for (std::size_t i = 0; i < train.size(); ++i) {
    Values& values = all.emplace_back(Values{{kTrainMse, train[i].mse},
                                             {kTestMse, test[i].mse},
                                             {kTrainError, train[i].error},
                                             {kTestError, test[i].error},
                                             {kWeightNorm, norm_of(pack.weights(i))}});
    const bool is_softmax = !std::isnan(test[i].cross_entropy);
    if (is_softmax) {
      values.set(kTrainCrossEntropy, train[i].cross_entropy);
      values.set(kTestCrossEntropy, test[i].cross_entropy);
    }
    if (validation.empty()) continue;
    values.set(kValidationMse, validation[i].mse);
    values.set(kValidationError, validation[i].error);
    if (is_softmax) values.set(kValidationCrossEntropy, validation[i].cross_entropy);
  }
  return all;
}

std::vector<std::int32_t> Trainer::batch_order(Index epoch) const {
  return Random(seed_, Purpose::kBatchOrder, epoch).shuffled(train_.size(), train_.size());
}

bool Trainer::follows_belkin(const Learner& learner) const {
  return regime_.is_belkin && learner.width() < threshold_;
}

Rates Trainer::rates_of(const Learner& learner) const {
  const Index cuts = follows_belkin(learner) ? learner.epochs / 500 : 0;
  const double angle = std::numbers::pi * real(learner.epochs) / real(learner.last_epoch);
  const double share = regime_.is_cosine ? (1 + std::cos(angle)) / 2 : std::pow(0.9, real(cuts));
  const Cell& cell = learner.cell;
  Rates rates{static_cast<float>(cell[kStep].number() * share)};
  if (!regime_.uses_adam) rates.momentum = static_cast<float>(cell[kMomentum].number());
  (cell[kOptimizer].is("adamw") ? rates.decoupled_decay : rates.decay) =
      static_cast<float>(cell[kWeightDecay].number());
  return rates;
}

void Trainer::judge_epoch(Pack& pack, std::span<Learner* const> learners) const {
  const bool may_fit =
      std::ranges::any_of(learners, [&](const Learner* one) { return follows_belkin(*one); });
  const auto on_train = may_fit ? pack.evaluate(train_set_) : std::vector<Errors>();
  const auto on_validation =
      regime_.patience > 0 ? pack.evaluate(validation_set_) : std::vector<Errors>();
  for (std::size_t i = 0; i < learners.size(); ++i) {
    Learner& learner = *learners[i];
    ++learner.epochs;
    if (regime_.patience == 0) {
      learner.best_epoch = learner.epochs;
    } else if (on_validation[i].trained_loss < learner.best_loss) {
      learner.best = pack.weights(i);
      learner.best_loss = on_validation[i].trained_loss;
      learner.best_epoch = learner.epochs;
    }
    const bool out_of_patience =
        regime_.patience > 0 && learner.epochs - learner.best_epoch >= regime_.patience;
    const bool fits = follows_belkin(learner) && on_train[i].error == 0;
    if (out_of_patience || fits || learner.epochs == learner.last_epoch) {
      learner.stage = Stage::kFinished;
    }
    if (!pack.is_finite(i)) learner.stage = Stage::kDiverged;
  }
}

void Trainer::observe(Pack& pack, std::span<Learner* const> learners) const {
  const Index epoch = learners[0]->epochs;
  const auto is_due = [&](const Learner* one) {
    return keeps_history_ && (is_log_spaced(epoch) || one->stage == Stage::kFinished);
  };
  const bool at_usual_end = regime_.is_cumulative && epoch == regime_.epochs;
  const bool any_due = std::ranges::any_of(learners, is_due);
  if (!at_usual_end && !any_due) return;
  const auto train = any_due ? pack.evaluate(train_set_) : std::vector<Errors>();
  const auto test = pack.evaluate(test_set_);
  const auto measured = any_due ? measure(pack, train, test) : std::vector<Values>();
  for (std::size_t i = 0; i < learners.size(); ++i) {
    Learner& learner = *learners[i];
    if (at_usual_end) {
      learner.short_test = {{kShortTestMse, test[i].mse},
                            {kShortTestCrossEntropy, test[i].cross_entropy}};
    }
    if (!is_due(&learner)) continue;
    const Values& values = measured[i];
    Values& snapshot = learner.history.emplace_back(Values{{kEpoch, real(epoch)}});
    for (const Name name : *values.names()) snapshot.set(name, values[name]);
  }
}

void Trainer::train(std::span<Learner* const> learners, const std::function<bool()>& pause) const {
  const Index epoch = std::ranges::min(learners, {}, &Learner::epochs)->epochs;
  Index until = std::ranges::min(learners, {}, &Learner::last_epoch)->last_epoch;
  std::vector<Learner*> behind;
  std::vector<Network> networks;
  for (Learner* learner : learners) {
    if (learner->epochs > epoch) {
      until = std::min(until, learner->epochs);
      continue;
    }
    if (regime_.epochs == 0) learner->stage = Stage::kFinished;
    behind.push_back(learner);
    auto& [architecture, arrays] = learner->network;
    networks.push_back({architecture, std::move(arrays)});
  }

  Pack pack(std::move(networks), regime_.arrays());
  if (until == 0) observe(pack, behind);
  std::vector<Rates> rates(behind.size());
  for (Index next = epoch; next < until; ++next) {
    std::ranges::transform(behind, rates.begin(),
                           [&](const Learner* one) { return rates_of(*one); });
    pack.train_epoch(train_set_, {next, batch_order(next), regime_.batch, rates});
    judge_epoch(pack, behind);
    observe(pack, behind);
    const auto is_training = [](const Learner* one) { return one->stage == Stage::kTraining; };
    if (pause() || !std::ranges::all_of(behind, is_training)) break;
  }
  networks = std::move(pack).unpack();
  for (std::size_t i = 0; i < behind.size(); ++i) {
    Learner& learner = *behind[i];
    learner.network = std::move(networks[i]);
    if (learner.stage != Stage::kFinished) continue;
    learner.network.arrays.resize(1);
    if (!learner.best.empty()) learner.network.arrays[0] = std::exchange(learner.best, {});
  }
}

}  // namespace ddsweep::network
