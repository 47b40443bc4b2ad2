#include "engine/master.hpp"

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"

namespace ddsweep {
namespace {

constexpr double kGraceSeconds = 10;
constexpr double kNamedSeconds = 30;

}  // namespace

void Grace::begin() { began_ = began_.value_or(steady_seconds()); }

bool Grace::has_begun() {
  if (!began_ && request_()) begin();
  return began_.has_value();
}

bool Grace::is_over() { return has_begun() && steady_seconds() > *began_ + kGraceSeconds; }

Master::Master(World& world, const std::shared_ptr<const Sweep>& sweep, std::vector<Task> tasks,
               const Cluster& cluster, Recorder& recorder, Summary& summary)
    : world_(world),
      model_(*sweep->model),
      cluster_(cluster),
      recorder_(recorder),
      summary_(summary),
      progress_(summary.missing, total_cost(tasks)),
      scheduler_(std::move(tasks), cluster),
      pool_(sweep, cluster.ranks[0].threads) {}

void Master::run(Grace& grace) {
  while (true) {
    if (grace.has_begun()) stop();
    hand_out();
    if (scheduler_.done() || grace.is_over() || waits_in_vain()) return;
    take(pool_.collect(world_.pause()), grace);
    while (auto message = world_.poll()) take(from_bytes<Report>(std::move(message->bytes)), grace);
    progress_.tick();
  }
}

void Master::hand_out() {
  for (auto& [rank, bundle] : scheduler_.dispatch()) {
    for (Task& task : bundle.tasks) {
      if (!recorder_.checkpoints().any()) break;
      for (const std::string& key : model_.checkpoint_keys(task.cells)) {
        task.checkpoints[key] = recorder_.checkpoints().load(key);
      }
    }
    if (rank == 0) {
      pool_.submit(std::move(bundle));
    } else {
      world_.send(rank, to_bytes(Order(std::move(bundle))));
    }
  }
}

void Master::take(Report report, Grace& grace) {
  for (const Row& row : report.rows) {
    if (!row.ok()) ++summary_.failures[row.reason];
  }
  for (const Index bundle : report.finished_bundles) scheduler_.finish(bundle);
  if (report.wants_stop) grace.begin();
  summary_.computed += std::ssize(report.rows);
  progress_.add(std::ssize(report.rows), report.cost_done);
  recorder_.add(std::move(report.rows), std::move(report.checkpoints));
}

void Master::stop() {
  if (std::exchange(stopping_, true)) return;
  scheduler_.cancel();
  pool_.stop();
  recorder_.hurry();
  for (Index rank = 1; rank < world_.size(); ++rank) world_.send(rank, to_bytes(Order(Stop{})));
  progress_.erase();
  say("stopping: saving what is done");
}

bool Master::waits_in_vain() {
  for (const Index rank : world_.silent_ranks(stopping_ ? kAnswerSeconds : kNamedSeconds)) {
    if (!named_ranks_.insert(rank).second) continue;
    progress_.erase();
    say("rank {} on {} has gone silent", rank, cluster_.host_names[cluster_.ranks[rank].host]);
  }
  return scheduler_.runs_only_on(world_.silent_ranks(stopping_ ? kAnswerSeconds : kLostSeconds));
}

}  // namespace ddsweep
