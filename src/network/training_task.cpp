#include "network/training_task.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep::network {
namespace {

constexpr double kCheckpointSeconds = 30;

// For progress: a network costs its units, and reading the batches costs about this many more.
constexpr double kUnitsPerPass = 40;

Init init_of(const Cell& cell) {
  if (cell[kInit].is("pytorch")) return Init::kPytorch;
  return cell[kInit].is("he") ? Init::kHe : Init::kGlorot;
}

double units_of(std::span<const Index> widths, double pass_units) {
  double units = 0;
  for (const Index width : widths) units += real(width) + pass_units;
  return units;
}

}  // namespace

TrainingTask::TrainingTask(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter)
    : sweep_(sweep),
      reporter_(reporter),
      last_mark_(steady_seconds()),
      data_(sweep.data.of(cells.front())),
      test_(TestExamples::of(*data_)),
      architecture_(architecture_of(cells.front(), sweep.data.shape(cells.front()))),
      lineages_(lineages_of(sweep, cells)),
      trainer_(sweep, *data_, test_, cells.front()),
      last_save_(last_mark_) {}

void TrainingTask::run() {
  const auto packs = packs_of(lineages_, architecture_);
  for (const auto pack : packs) {
    for (const Lineage& lineage : pack) {
      total_units_ += units_of(lineage.widths, kUnitsPerPass / real(std::ssize(pack)));
    }
  }
  for (const auto pack : packs) {
    pass_units_ = kUnitsPerPass / real(std::ssize(pack));
    std::list<Position> positions;
    for (const Lineage& lineage : pack) {
      const std::span<const Index> reached = positions.emplace_back(start(lineage)).widths;
      total_units_ -= units_of(reached.first(reached.size() - 1), pass_units_);
    }
    while (!positions.empty()) {
      if (!train(positions)) return;
      positions.remove_if([&](Position& position) { return !grow(position); });
    }
  }
}

TrainingTask::Position TrainingTask::start(const Lineage& lineage) const {
  if (std::string saved = reporter_.restore(lineage.checkpoint_key()); !saved.empty()) {
    auto position = from_bytes<Position>(std::move(saved));
    position.lineage = &lineage;
    // A checkpoint is no use if it is past a network that is still wanted, or from another ladder.
    if (position.widths.back() <= lineage.cells.front().width() &&
        std::ranges::mismatch(position.widths, lineage.widths).in1 == position.widths.end()) {
      return position;
    }
  }
  const Cell& setting = lineage.setting;
  const Index width = lineage.widths.front();
  const Architecture architecture = architecture_.at_width(width);
  Position position{&lineage,
                    {width},
                    {setting, architecture,
                     scratch_weights(architecture, init_of(setting), setting.seed(),
                                     setting[kInitScale].number()),
                     lineage.epochs}};
  observer(position.learner);
  return position;
}

bool TrainingTask::grow(Position& position) {
  const Lineage& lineage = *position.lineage;
  Learner& learner = position.learner;
  const auto above = std::span(lineage.widths).subspan(position.widths.size());
  if (learner.stage == Learner::Stage::kDiverged) {
    for (const Index width : above) {
      Row row = sweep_.blank_row(lineage.cells.front().with(kWidth, real(width)));
      row.set_failed(Status::kNotFinite,
                     fmt::format("it would grow from width {}, which diverged", learner.width()));
      emit_rows(lineage, std::move(row));
    }
    reporter_.save(lineage.checkpoint_key(), "");
    return false;
  }
  if (above.empty()) return false;
  position.widths.push_back(above.front());
  position.seconds = 0;
  const Cell& setting = lineage.setting;
  const Index earlier_epochs = learner.earlier_epochs + learner.epochs;
  learner = Learner(
      setting, architecture_.at_width(above.front()),
      grown_weights(learner.network, above.front(), setting.seed(), setting[kGrowthScale].number()),
      lineage.epochs);
  learner.earlier_epochs = earlier_epochs;
  observer(learner);
  return true;
}

// The last network of a chain stays, for a longer ladder.
void TrainingTask::save(const Position& position) {
  const bool is_needed =
      position.lineage->is_chain || position.learner.stage == Learner::Stage::kTraining;
  const auto& [architecture, arrays] = position.learner.network;
  const auto room = sizeof(float) * (arrays.size() + 1) * std::llround(architecture.parameters());
  reporter_.save(position.lineage->checkpoint_key(), is_needed ? to_bytes(position, room) : "");
}

bool TrainingTask::train(std::list<Position>& positions) {
  std::vector<Position*> active;
  for (Position& position : positions) active.push_back(&position);
  const auto is_time_to_save = [&] {
    return reporter_.stopping() || steady_seconds() - last_save_ > kCheckpointSeconds;
  };
  const auto pause = [&] {
    double units = done_units_;
    for (const Position* position : active) {
      const Learner& learner = position->learner;
      units +=
          (real(learner.width()) + pass_units_) * real(learner.epochs) / real(learner.last_epoch);
    }
    reporter_.progress(units / total_units_);
    return is_time_to_save();
  };
  while (true) {
    std::erase_if(active, [&](const Position* position) {
      if (position->learner.stage == Learner::Stage::kTraining) return false;
      emit(*position);
      save(*position);
      done_units_ += real(position->learner.width()) + pass_units_;
      return true;
    });
    if (active.empty()) return true;
    if (is_time_to_save()) {
      for (const Position* position : active) save(*position);
      last_save_ = steady_seconds();
      if (reporter_.stopping()) return false;
    }
    std::vector<Learner*> learners;
    Index units = 0;
    for (Position* position : active) units += learners.emplace_back(&position->learner)->width();
    trainer_.train(learners, pause);

    const double now = steady_seconds();
    const double seconds = now - std::exchange(last_mark_, now);
    for (Position* position : active) {
      position->seconds += seconds * real(position->learner.width()) / real(units);
    }
  }
}

void TrainingTask::emit(const Position& position) {
  observer(position.learner);
  const Lineage& lineage = *position.lineage;
  if (std::ranges::binary_search(lineage.cells, position.learner.width(), {}, &Cell::width)) {
    emit_rows(lineage, row_of(position));
  }
}

void TrainingTask::emit_rows(const Lineage& lineage, Row row) {
  const auto cells = std::ranges::equal_range(lineage.cells, row.cell.width(), {}, &Cell::width);
  row.set(kSeconds, row[kSeconds] / real(std::ssize(cells)));
  for (const Cell& cell : cells) {
    row.cell = cell;
    reporter_.emit(row);
  }
}

Row TrainingTask::row_of(const Position& position) const {
  const Learner& learner = position.learner;
  Row row = sweep_.blank_row(position.lineage->cells.front().with(kWidth, real(learner.width())));
  if (learner.stage == Learner::Stage::kFinished) {
    Pack pack(learner.network);
    const Errors train = pack.evaluate(trainer_.train_set(), {.dead_units = true}).front();
    const Errors test = pack.evaluate(test_, {sweep_.job[kPredictions].whole()}).front();
    row.details.edit().predictions = test.predictions;
    row.details.edit().history = learner.history;
    row.values.fill_from(trainer_.measure(pack, {&train, 1}, {&test, 1}).front());
    row.values.fill_from(learner.short_test);
    row.set(kBestEpoch, real(learner.best_epoch));
    row.set(kDeadUnits, std::accumulate(train.dead_units.begin(), train.dead_units.end(), 0.0));
    if (std::ranges::count(train.dead_units, learner.width()) > 0) {
      row.details.edit().reason =
          architecture_.depth == 1 ? "every unit is dead" : "a whole layer is dead";
    }
  }
  row.require_finite(row.cell[kMomentum].is_used()
                         ? "training diverged; lower network.step or network.momentum"
                         : "training diverged; lower network.step");
  row.set(kEpochs, real(learner.epochs));
  row.set(kCumulativeEpochs, real(learner.earlier_epochs + learner.epochs));
  row.set(kGrown, position.widths.size() > 1 ? 1 : 0);
  row.set(kSeconds, position.seconds);
  return row;
}

}  // namespace ddsweep::network
