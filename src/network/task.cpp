#include "network/task.hpp"

#include <algorithm>
#include <utility>

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep::network {
namespace {

using Stage = Learner::Stage;

constexpr Index kPackUnits = 1024;
constexpr double kCheckpointSeconds = 30;

// For progress: a network costs its units, and reading the batches costs about this many more.
constexpr double kUnitsPerPass = 40;

struct ChainCheckpoint {
  std::vector<Index> ladder;  // up to the learner
  Learner learner;

  void serialize(auto& archive) { archive(ladder, learner); }
};

}  // namespace

Context::Context(const Model& owner, const Job& given_job, const Dataset& dataset)
    : model(owner),
      job(given_job),
      settings(job.network),
      widths(job.sweep[Axis::kWidth]),
      data(dataset),
      test(data.test, is_sparse(data.test.inputs)) {
  if (settings.scratch_epochs == ScratchEpochs::kCumulative &&
      (settings.patience > 0 || settings.schedule != Schedule::kConstant)) {
    refuse(
        "network.scratch_epochs = cumulative needs networks that run all their epochs: no "
        "patience, and a constant schedule");
  }
}

Index Context::scratch_epochs(Index width) const {
  if (settings.scratch_epochs == ScratchEpochs::kSame) return settings.epochs;
  return settings.epochs * (std::ranges::upper_bound(widths, real(width)) - widths.begin());
}

std::vector<Index> Context::ladder_to(Index top) const {
  return {widths.begin(), std::ranges::upper_bound(widths, real(top))};
}

std::vector<std::vector<Index>> packs_of(std::span<const Cell> cells) {
  std::vector<std::vector<Index>> packs;
  Index units = 0;
  for (const Cell& cell : cells) {
    if (!packs.empty() && packs.back().back() == cell.width()) continue;
    if (packs.empty() || units + cell.width() > kPackUnits) {
      packs.emplace_back();
      units = 0;
    }
    packs.back().push_back(cell.width());
    units += cell.width();
  }
  return packs;
}

std::string Context::checkpoint_key(const Cell& cell) const {
  return fmt::format("{} {} {} {}", cell.samples(), cell.label_noise(), cell.seed(),
                     cell.reuses_weights()
                         ? "chain"
                         : fmt::format("{} {}", cell.width(), scratch_epochs(cell.width())));
}

Task::Task(const Context& context, std::span<const Cell> cells, Reporter& reporter)
    : context_(context),
      cells_(cells),
      reporter_(reporter),
      last_mark_(steady_seconds()),
      course_(context.job, context.data, context.test, cells.front()),
      last_save_(last_mark_) {}

void Task::run() { cells_.front().reuses_weights() ? run_chain() : run_scratch(); }

Learner Task::from_scratch(Index width) const {
  Learner learner(scratch_weights(context_.data.shape(), width, cells_.front().seed(),
                                  context_.settings.init_scale),
                  context_.scratch_epochs(width));
  observer(learner);
  return learner;
}

void Task::run_scratch() {
  const auto key_of = [&](Index width) {
    return context_.checkpoint_key(
        cells_.front().with(Axis::kWidth, real(width)).with(Axis::kSwitchPoint, 0));
  };
  const auto packs = packs_of(cells_);
  for (const auto& pack : packs) {
    for (const Index width : pack) {
      total_units_ += real(width) + kUnitsPerPass / real(std::ssize(pack));
    }
  }
  for (const auto& pack : packs) {
    std::vector<Learner> learners;
    std::vector<Learner*> pointers;
    learners.reserve(pack.size());
    for (const Index width : pack) {
      std::string saved = reporter_.restore(key_of(width));
      pointers.push_back(&learners.emplace_back(
          saved.empty() ? from_scratch(width) : from_bytes<Learner>(std::move(saved))));
    }
    const auto save = [&](const Learner& learner) {
      reporter_.save(key_of(learner.width()),
                     learner.stage == Stage::kTraining ? to_bytes(learner) : "");
    };
    if (!train(std::move(pointers), save)) return;
  }
}

void Task::run_chain() {
  const std::string key = context_.checkpoint_key(cells_.front());
  const std::vector<Index> ladder = context_.ladder_to(cells_.back().width());
  ChainCheckpoint chain;
  if (std::string saved = reporter_.restore(key); !saved.empty()) {
    chain = from_bytes<ChainCheckpoint>(std::move(saved));
  }
  // A checkpoint is no use if it is past a network that is still wanted, or from another ladder.
  if (chain.ladder.empty() || chain.ladder.back() > cells_.front().width() ||
      chain.ladder != context_.ladder_to(chain.ladder.back())) {
    chain = {{ladder.front()}, from_scratch(ladder.front())};
  }
  for (const Index width : std::span(ladder).subspan(chain.ladder.size() - 1)) {
    total_units_ += real(width) + kUnitsPerPass;
  }

  Learner& learner = chain.learner;
  while (train({&learner}, [&](const Learner&) { reporter_.save(key, to_bytes(chain)); })) {
    const auto above = std::span(ladder).subspan(chain.ladder.size());
    if (learner.stage == Stage::kDiverged) {
      for (const Index width : above) {
        Row row = context_.model.blank_row(cells_.front().with(Axis::kWidth, real(width)));
        row.set_failed(Status::kNotFinite,
                       fmt::format("it would grow from width {}, which diverged", learner.width()));
        emit_rows(width, std::move(row));
      }
      return reporter_.save(key, "");
    }
    if (above.empty()) return;  // the checkpoint stays, for a longer ladder
    chain.ladder.push_back(above.front());
    const Index earlier_epochs = learner.earlier_epochs + learner.epochs;
    learner = Learner(grown_weights(learner.state.weights, above.front(), cells_.front().seed(),
                                    context_.settings.growth_scale),
                      context_.settings.epochs);
    learner.earlier_epochs = earlier_epochs;
    observer(learner);
  }
}

bool Task::train(std::vector<Learner*> learners, const std::function<void(const Learner&)>& save) {
  const double pass_units = kUnitsPerPass / real(std::ssize(learners));
  const auto pause = [&] {
    double units = done_units_;
    for (const Learner* learner : learners) {
      units +=
          (real(learner->width()) + pass_units) * real(learner->epochs) / real(learner->last_epoch);
    }
    reporter_.progress(units / total_units_);
    return reporter_.stopping() || steady_seconds() - last_save_ > kCheckpointSeconds;
  };
  while (true) {
    std::erase_if(learners, [&](Learner* learner) {
      if (learner->stage == Stage::kTraining) return false;
      emit(*learner);
      save(*learner);
      done_units_ += real(learner->width()) + pass_units;
      return true;
    });
    if (learners.empty()) return true;
    if (reporter_.stopping() || steady_seconds() - last_save_ > kCheckpointSeconds) {
      for (const Learner* learner : learners) save(*learner);
      last_save_ = steady_seconds();
      if (reporter_.stopping()) return false;
    }
    course_.train(learners, pause);

    const double now = steady_seconds();
    const double seconds = now - std::exchange(last_mark_, now);
    Index units = 0;
    for (const Learner* learner : learners) units += learner->width();
    for (const Learner* learner : learners) {
      seconds_[learner->width()] += seconds * real(learner->width()) / real(units);
    }
  }
}

void Task::emit(const Learner& learner) {
  observer(learner);
  if (!std::ranges::binary_search(cells_, learner.width(), {}, &Cell::width)) return;
  Row row = row_of(learner);
  row.values[kSeconds] = seconds_[learner.width()];
  emit_rows(learner.width(), std::move(row));
}

// One network stands for every switch point that leads to it.
void Task::emit_rows(Index width, Row row) {
  const auto cells = std::ranges::equal_range(cells_, width, {}, &Cell::width);
  row.values[kSeconds] /= real(std::ssize(cells));
  for (const Cell& cell : cells) {
    row.cell = cell;
    reporter_.emit(row);
  }
}

Row Task::row_of(const Learner& learner) const {
  Row row = context_.model.blank_row(cells_.front().with(Axis::kWidth, real(learner.width())));
  const bool grown =
      cells_.front().reuses_weights() && real(learner.width()) > context_.widths.front();
  if (learner.stage == Stage::kFinished) {
    Pack pack(std::array{&learner.state});
    const Errors train = pack.evaluate(course_.train_feed()).front();
    const Errors test = pack.evaluate(context_.test, context_.job.measure.predictions).front();
    row.predictions = test.predictions;
    row.history = learner.history;
    if (context_.settings.scratch_epochs == ScratchEpochs::kCumulative) {
      row.values[kShortTestMse] = learner.short_test_mse;
    }
    row.values[kTrainMse] = train.mse;
    row.values[kTestMse] = test.mse;
    row.values[kTrainError] = train.error;
    row.values[kTestError] = test.error;
    row.values[kWeightNorm] = learner.state.weights.norm();
    row.values[kBestEpoch] = real(learner.best_epoch);
    row.values[kDeadUnits] = real(train.dead_units);
  }
  row.require_finite("training diverged; lower network.step or network.momentum");
  row.values[kEpochs] = real(learner.epochs);
  row.values[kCumulativeEpochs] = real(learner.earlier_epochs + learner.epochs);
  row.values[kGrown] = grown ? 1 : 0;
  return row;
}

}  // namespace ddsweep::network
