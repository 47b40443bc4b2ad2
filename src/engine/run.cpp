#include "ddsweep/engine/run.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/threads.hpp"
#include "ddsweep/engine/other_runs.hpp"
#include "engine/data_transfer.hpp"
#include "engine/master.hpp"
#include "engine/recorder.hpp"

namespace ddsweep {
namespace {

std::vector<RankReport> gather_reports(World& world, Grace& grace) {
  std::vector<RankReport> reports(world.size());
  reports[0] = report_this_rank();
  for (Index heard = 1; heard < world.size();) {
    if (auto message = world.poll()) {
      reports[message->from] = from_bytes<RankReport>(std::move(message->bytes));
      ++heard;
    } else if (const auto silent =
                   world.silent_ranks(grace.has_begun() ? kAnswerSeconds : kLostSeconds);
               !silent.empty()) {
      fail("rank {} went silent before the run began", fmt::join(silent, ", "));
    } else {
      sleep_seconds(world.pause());
    }
  }
  return reports;
}

void start_workers(World& world, const Sweep& sweep, const Cluster& cluster,
                   const std::string& results, Grace& grace) {
  if (world.size() == 1) return;
  run_on_cpus(cluster.ranks[0].cpus);

  const Settings job = settings_of(sweep.job);
  for (Index rank = 1; rank < world.size(); ++rank) {
    world.send(rank,
               to_bytes(Order(Start{job, cluster.seats_of(rank, results),
                                    cluster.ranks[rank].shares_data, cluster.ranks[rank].cpus})));
  }
  if (!send_data(world, sweep.data.first_to_move(), cluster.ranks[0].shares_data,
                 [&](double seconds) {
                   return seconds > (grace.has_begun() ? kAnswerSeconds : kLostSeconds);
                 })) {
    fail("a rank went silent while the data was being sent");
  }
}

// A kill between a task's last rows and the removal of its checkpoints leaves those behind.
void remove_spent_checkpoints(const Sweep& sweep, const Results& stored, Checkpoints& checkpoints) {
  if (!checkpoints.any()) return;
  const std::vector<Cell> grid = cells_of(sweep.job);
  if (!stored.missing(grid, sweep.job).empty()) return;
  std::map<std::string, std::string> spent;
  for (const Task& task : make_tasks(sweep, resolved_cells(sweep, grid))) {
    if (task.is_chain) continue;  // a longer chain goes on from where this one ended
    for (const std::string& key : sweep.model.checkpoint_keys(sweep, task.cells)) spent[key];
  }
  checkpoints.save(spent);
}

/// Returns when the tasks would end.
double divide_among(const Cluster& cluster, const Sweep& sweep, std::vector<Task>& tasks) {
  const Workers workers = cluster.workers_for(largest_memory(tasks));
  tasks = divide_tasks(sweep, std::move(tasks), workers);
  return longest_share(tasks, workers);
}

// Ranks cannot help one another's tasks, so a few large tasks do better in one rank of each host.
void divide_or_join(Cluster& cluster, const Cluster& joined, const Sweep& sweep,
                    std::vector<Task>& tasks) {
  constexpr double kWorthJoining = 1.05;
  const Workers apart = cluster.workers_for(largest_memory(tasks));
  const bool may_gain =
      joined.workers_for(0).teams < apart.teams &&
      longest_share(tasks, apart) > kWorthJoining * total_cost(tasks) / real(apart.threads);
  std::vector<Task> together = may_gain ? tasks : std::vector<Task>();
  const double end = divide_among(cluster, sweep, tasks);
  if (!may_gain || end <= kWorthJoining * divide_among(joined, sweep, together)) return;
  say("note: the tasks are few and large, so one rank on each host computes with the cores of all");
  cluster = joined;
  tasks = std::move(together);
}

class FunctionSink final : public RowSink {
 public:
  explicit FunctionSink(const std::function<void(Row)>& take) : take_(take) {}

  void add(std::vector<Row> rows, std::map<std::string, std::string> /*checkpoints*/) override {
    for (Row& row : rows) take_(std::move(row));
  }

 private:
  const std::function<void(Row)>& take_;
};

}  // namespace

Summary run(Job job, Dataset data, const std::function<void(Row)>& sink, const StopRequest& stop) {
  const auto sweep = std::make_shared<const Sweep>(std::move(job), std::move(data));
  Plan plan = make_plan(*sweep, nullptr, {});
  const Cluster cluster = this_process(plan.demand);
  fit_in_memory(plan, cluster.most_task_bytes());
  divide_among(cluster, *sweep, plan.tasks);
  World world(World::Alone{});
  FunctionSink rows(sink);
  Grace grace(stop);
  return Master(world, sweep, plan, cluster, rows).run(grace, [](const Progress& /*progress*/) {});
}

Index own_threads(ThreadLimits limits) { return this_process({.threads = limits}).threads(); }

Summary run_sweep(World& world, const std::shared_ptr<const Sweep>& sweep, Contents contents,
                  const RunOptions& options) {
  Grace grace(options.stop);
  const std::string results = absolute(contents.file());
  Plan plan = make_plan(*sweep, options.fresh ? nullptr : &contents, options.shard);
  plan.header.libraries = options.libraries;
  const std::vector<RankReport> reports = gather_reports(world, grace);
  Cluster cluster = make_cluster(reports, options.threads, plan.demand);
  if (options.gpus) share_gpus(reports, *options.gpus, options.threads.has_value(), cluster);
  fit_in_memory(plan, cluster.most_task_bytes());

  if (!sweep->job.schema->is_open) say("data: {}", describe(sweep->data.first()));
  for (const std::string& note : cluster.notes) say("note: {}", note);
  if (!options.fresh && contents.rows_only_in_parts() > 0 && options.shard.count == 1 &&
      !exists(options.out)) {
    say("found {} in {}; --fresh starts over", counted(contents.rows_only_in_parts(), "row"),
        parts_folder_of(contents.file()).string());
  }
  const auto store = std::make_shared<Store>(std::move(contents));
  std::unique_ptr<Lease> lease;
  if (plan.missing > 0 || options.fresh) {
    warn_of_other_runs(options.out, options.shard);
    lease = announce_run(store->parts_folder(), options.shard);
    // With no rows yet, this lets `ddtool status` know the grid from the start.
    Results first = part_of(plan.header, sweep->columns, {});
    if (options.fresh) {
      store->start_over(std::move(first));
    } else if (plan.replaces_failures) {
      store->replace_failures(std::move(first));
    } else {
      store->commit(std::move(first));
    }
  }

  Summary summary{plan.cells, plan.missing};
  Recorder recorder(store, plan.header, sweep->columns, options.shard.count);
  if (plan.missing > 0) {
    divide_or_join(
        cluster,
        options.threads ? cluster : with_joined_ranks(cluster, reports, plan.demand.threads.most),
        *sweep, plan.tasks);
    say("{}: {} to compute in {}, on {} with {} in all", counted(plan.cells, "cell"),
        plan.missing == plan.cells ? "all" : counted(plan.missing, "missing cell"),
        counted(std::ssize(plan.tasks), "task"), counted(world.size(), "rank"),
        counted(cluster.threads(), "thread"));
    start_workers(world, *sweep, cluster, results, grace);
    summary =
        Master(world, sweep, plan, cluster, recorder, results).run(grace, options.on_progress);
  }
  summary.folded = recorder.finish([&] { return grace.is_over(); });
  summary.advanced = recorder.advanced();
  if (summary.folded) {
    remove_spent_checkpoints(*sweep, store->results(), recorder.checkpoints());
  }
  return summary;
}

}  // namespace ddsweep
