#include "engine/recorder.hpp"

#include <algorithm>
#include <utility>

#include "ddsweep/core/environment.hpp"

namespace ddsweep {
namespace {

constexpr double kRestPerSecondWriting = 50;

}  // namespace

Recorder::Recorder(Store& store, Header header, std::vector<Column> columns)
    : store_(store),
      header_(std::move(header)),
      columns_(std::move(columns)),
      checkpoints_(store.parts_folder(), header_),
      began_(steady_seconds()),
      next_commit_(began_ + 0.1),
      next_fold_(next_commit_) {
  store_.commit(part_of({}));  // so that `ddtool status` knows the grid from the start
}

Results Recorder::part_of(std::vector<Row> rows) const {
  Results part{header_, columns_, std::move(rows)};
  part.header.updated = unix_seconds();
  std::ranges::sort(part.rows, {}, &Row::cell);
  Index top_rung = 0;
  for (const Row& row : part.rows) {
    if (row.ok() && depends_on_ladder(header_.job, row.cell)) top_rung = row.cell.width();
  }
  std::erase_if(part.header.ladder, [&](Index width) { return width > top_rung; });
  return part;
}

void Recorder::add(std::vector<Row> rows, std::map<std::string, std::string> states) {
  std::ranges::move(rows, std::back_inserter(rows_));
  states.merge(states_);  // of two states for one key, the newer stays
  states_ = std::move(states);
}

void Recorder::commit() {
  // Rows first: a checkpoint may be past the network that they describe.
  if (!rows_.empty()) {
    advanced_ = advanced_ || std::ranges::any_of(rows_, &Row::ok);
    store_.commit(part_of(std::exchange(rows_, {})));
    unfolded_ = true;
  }
  for (const auto& [key, state] : std::exchange(states_, {})) {
    if (checkpoints_.save(key, state)) advanced_ = true;
  }
}

void Recorder::tick() {
  const auto run_if_due = [](double& due, double least_rest, double most_rest, const auto& work) {
    const double start = steady_seconds();
    if (start < due) return;
    work();
    const double end = steady_seconds();
    due = end + std::clamp(kRestPerSecondWriting * (end - start), least_rest, most_rest);
  };
  if (!rows_.empty() || !states_.empty()) run_if_due(next_commit_, 0.25, 10, [&] { commit(); });
  if (!unfolded_) return;
  // Folds thin out as a run goes on, since a thousand shards may each be making them.
  run_if_due(next_fold_, std::clamp((steady_seconds() - began_) / 4, 1.0, 120.0), 3600, [&] {
    store_.fold();
    unfolded_ = false;
  });
}

}  // namespace ddsweep
