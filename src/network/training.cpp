#include "network/training.hpp"

#include <algorithm>
#include <cmath>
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

// Ten epochs to a decade, as far as whole numbers allow.
bool is_log_spaced(Index epoch) {
  return epoch > 0 &&
         std::lround(std::pow(10, std::round(10 * std::log10(real(epoch))) / 10)) == epoch;
}

}  // namespace

Course::Course(const Job& job, const Dataset& data, const Feed& test, const Cell& cell)
    : settings_(job.network),
      keeps_history_(job.measure.history),
      test_feed_(test),
      seed_(cell.seed()),
      threshold_(threshold_width(ModelKind::kNetwork, cell.samples(), data.shape())),
      train_(noisy_examples(data, cell, 0, cell.samples())),
      validation_(noisy_examples(data, cell, cell.samples(),
                                 settings_.patience > 0 ? settings_.validation_samples : 0)),
      train_feed_(train_, test.inputs.prefers_sparse()),
      validation_feed_(validation_, test.inputs.prefers_sparse()) {}

std::vector<std::int32_t> Course::batch_order(Index epoch) const {
  return Random(seed_, Purpose::kBatchOrder, epoch).shuffled(train_.size(), train_.size());
}

bool Course::follows_belkin(const Learner& learner) const {
  return settings_.schedule == Schedule::kBelkin && learner.width() < threshold_;
}

float Course::step_of(const Learner& learner) const {
  const Index cuts = follows_belkin(learner) ? learner.epochs / 500 : 0;
  return static_cast<float>(settings_.step * std::pow(0.9, real(cuts)));
}

void Course::judge_epoch(Pack& pack, std::span<Learner* const> learners) const {
  const bool may_fit =
      std::ranges::any_of(learners, [&](const Learner* one) { return follows_belkin(*one); });
  const auto on_train = may_fit ? pack.evaluate(train_feed_) : std::vector<Errors>();
  const auto on_validation =
      settings_.patience > 0 ? pack.evaluate(validation_feed_) : std::vector<Errors>();
  for (std::size_t i = 0; i < learners.size(); ++i) {
    Learner& learner = *learners[i];
    ++learner.epochs;
    if (settings_.patience == 0) {
      learner.best_epoch = learner.epochs;
    } else if (on_validation[i].mse < learner.best_loss) {
      pack.unpack(i, learner.state);
      learner.best = learner.state.weights;
      learner.best_loss = on_validation[i].mse;
      learner.best_epoch = learner.epochs;
    }
    const bool out_of_patience =
        settings_.patience > 0 && learner.epochs - learner.best_epoch >= settings_.patience;
    const bool fits = follows_belkin(learner) && on_train[i].error == 0;
    if (out_of_patience || fits || learner.epochs == learner.last_epoch) {
      learner.stage = Stage::kFinished;
    }
    if (!pack.is_finite(i)) learner.stage = Stage::kDiverged;
  }
}

void Course::observe(Pack& pack, std::span<Learner* const> learners) const {
  const Index epoch = learners[0]->epochs;
  const auto is_due = [&](const Learner* one) {
    return keeps_history_ && (is_log_spaced(epoch) || one->stage == Stage::kFinished);
  };
  const bool at_usual_end =
      settings_.scratch_epochs == ScratchEpochs::kCumulative && epoch == settings_.epochs;
  const bool any_due = std::ranges::any_of(learners, is_due);
  if (!at_usual_end && !any_due) return;
  const auto train = any_due ? pack.evaluate(train_feed_) : std::vector<Errors>();
  const auto test = pack.evaluate(test_feed_);
  for (std::size_t i = 0; i < learners.size(); ++i) {
    Learner& learner = *learners[i];
    if (at_usual_end) learner.short_test_mse = test[i].mse;
    if (!is_due(&learner)) continue;
    pack.unpack(i, learner.state);
    learner.history.push_back({real(epoch), train[i].mse, test[i].mse, train[i].error,
                               test[i].error, learner.state.weights.norm()});
  }
}

void Course::train(std::span<Learner* const> learners, const std::function<bool()>& pause) const {
  const Index epoch = std::ranges::min(learners, {}, &Learner::epochs)->epochs;
  Index until = std::ranges::min(learners, {}, &Learner::last_epoch)->last_epoch;
  std::vector<Learner*> behind;
  std::vector<const State*> states;
  for (Learner* learner : learners) {
    if (learner->epochs > epoch) {
      until = std::min(until, learner->epochs);
      continue;
    }
    if (settings_.epochs == 0) learner->stage = Stage::kFinished;
    behind.push_back(learner);
    states.push_back(&learner->state);
  }

  Pack pack(states);
  if (until == 0) observe(pack, behind);
  std::vector<float> steps(behind.size());
  for (Index next = epoch; next < until; ++next) {
    std::ranges::transform(behind, steps.begin(),
                           [&](const Learner* one) { return step_of(*one); });
    pack.train_epoch(train_feed_, batch_order(next), settings_, steps);
    judge_epoch(pack, behind);
    observe(pack, behind);
    const auto is_training = [](const Learner* one) { return one->stage == Stage::kTraining; };
    if (pause() || !std::ranges::all_of(behind, is_training)) break;
  }
  for (std::size_t i = 0; i < behind.size(); ++i) {
    Learner& learner = *behind[i];
    pack.unpack(i, learner.state);
    if (learner.stage == Stage::kFinished && learner.best.width > 0) {
      learner.state.weights = std::exchange(learner.best, {});
    }
  }
}

}  // namespace ddsweep::network
