#include "engine/master.hpp"

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/version.hpp"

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

Master::Master(World& world, const std::shared_ptr<const Sweep>& sweep, Plan& plan,
               const Cluster& cluster, RowSink& sink, const std::string& results)
    : world_(world),
      sweep_(*sweep),
      aliases_(plan.aliases),
      cluster_(cluster),
      sink_(sink),
      provenance_({std::string(version()), measures_of(sweep->job)}),
      summary_{plan.cells, plan.missing, std::ssize(plan.copies)},
      cost_(total_cost(plan.tasks)),
      scheduler_(std::move(plan.tasks), cluster),
      pool_(sweep, cluster.seats_of(0, results)) {
  sink.add(std::move(plan.copies), {});
}

Summary Master::run(Grace& grace, const std::function<void(const Progress&)>& on_progress) {
  while (true) {
    if (grace.has_begun()) stop();
    hand_out();
    if (scheduler_.done() || grace.is_over() || waits_in_vain()) return summary_;
    take(pool_.collect(world_.pause()), grace);
    while (auto message = world_.poll()) take(from_bytes<Report>(std::move(message->bytes)), grace);
    on_progress({summary_.missing, summary_.computed, cost_done_ / cost_});
  }
}

void Master::hand_out() {
  for (auto& [rank, bundle] : scheduler_.dispatch()) {
    for (Task& task : bundle.tasks) {
      if (!sink_.has_checkpoints()) break;
      for (const std::string& key : sweep_.model.checkpoint_keys(sweep_, task.cells)) {
        task.checkpoints[key] = sink_.checkpoint(key);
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
  std::vector<Row> rows;
  rows.reserve(report.rows.size());
  const std::function add = [&](Row row) {
    if (!row.ok()) ++summary_.failures[row.details->reason];
    if (row.has_caveat()) ++summary_.caveats[row.details->reason];
    rows.emplace_back(std::move(row)).provenance = provenance_;
  };
  for (Row& row : report.rows) aliases_.spread(std::move(row), add);
  for (const Index bundle : report.finished_bundles) scheduler_.finish(bundle);
  if (report.wants_stop) grace.begin();
  summary_.computed += std::ssize(rows);
  cost_done_ += report.cost_done;
  sink_.add(std::move(rows), std::move(report.checkpoints));
}

void Master::stop() {
  if (std::exchange(stopping_, true)) return;
  scheduler_.cancel();
  pool_.stop();
  sink_.hurry();
  for (Index rank = 1; rank < world_.size(); ++rank) world_.send(rank, to_bytes(Order(Stop{})));
  say("stopping: saving what is done");
}

bool Master::waits_in_vain() {
  for (const Index rank : world_.silent_ranks(stopping_ ? kAnswerSeconds : kNamedSeconds)) {
    if (!named_ranks_.insert(rank).second) continue;
    say("rank {} on {} has gone silent", rank, cluster_.host_names[cluster_.ranks[rank].host]);
  }
  return scheduler_.runs_only_on(world_.silent_ranks(stopping_ ? kAnswerSeconds : kLostSeconds));
}

}  // namespace ddsweep
