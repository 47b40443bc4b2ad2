#include "ddsweep/engine/run.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/threads.hpp"
#include "ddsweep/engine/other_runs.hpp"
#include "ddsweep/job/options.hpp"
#include "engine/master.hpp"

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

void start_workers(World& world, const Sweep& sweep, const Cluster& cluster, Grace& grace) {
  if (world.size() == 1) return;
  std::string data = to_bytes(sweep.data);
  const Settings job = settings_of(sweep.job);
  for (Index rank = 1; rank < world.size(); ++rank) {
    world.send(rank, to_bytes(Order(Start{job, cluster.ranks[rank].threads})));
  }
  if (!world.broadcast(data, [&](double seconds) {
        return seconds > (grace.has_begun() ? kAnswerSeconds : kLostSeconds);
      })) {
    fail("a rank went silent while the data was being sent");
  }
}

// A kill between a task's last rows and the removal of its checkpoints leaves those behind.
void remove_spent_checkpoints(const Sweep& sweep, const Results& stored, const Header& header,
                              Checkpoints& checkpoints) {
  if (!checkpoints.any()) return;
  const std::vector<Cell> grid = cells_of(sweep.job, sweep.data.shape());
  if (!stored.missing(grid, header).empty()) return;
  std::map<std::string, std::string> spent;
  for (const Task& task : make_tasks(*sweep.model, grid)) {
    if (task.estimate.sequential) continue;  // a longer chain goes on from where this one ended
    for (const std::string& key : sweep.model->checkpoint_keys(task.cells)) spent[key];
  }
  checkpoints.save(spent);
}

}  // namespace

Summary run_sweep(World& world, const std::shared_ptr<const Sweep>& sweep,
                  const RunOptions& options) {
  Grace grace(options.stop);
  Contents contents(options.out);
  Plan plan = make_plan(*sweep, options.fresh ? nullptr : &contents, options.shard);
  plan.header.libraries = options.libraries;
  const std::vector<RankReport> reports = gather_reports(world, grace);
  const Cluster cluster = make_cluster(reports, options.threads, plan.demand);
  require_memory(plan, cluster.most_task_bytes());

  say("data: {}", describe(sweep->data));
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
    Results first = part_of(plan.header, sweep->model->columns(), {});
    options.fresh ? store->start_over(std::move(first)) : store->commit(std::move(first));
  }

  Summary summary{plan.cells, plan.missing};
  Recorder recorder(store, plan.header, sweep->model->columns(), options.shard.count);
  if (plan.missing > 0) {
    const Index workers = cluster.room_for(largest_memory(plan.tasks));
    std::vector<Task> tasks =
        divide_tasks(*sweep->model, std::move(plan.tasks), std::max<Index>(workers, 1));
    say("{}: {} to compute in {}, on {} with {} in all", counted(plan.cells, "cell"),
        plan.missing == plan.cells ? "all" : counted(plan.missing, "missing cell"),
        counted(std::ssize(tasks), "task"), counted(world.size(), "rank"),
        counted(cluster.threads(), "thread"));
    start_workers(world, *sweep, cluster, grace);
    Master(world, sweep, std::move(tasks), cluster, recorder, summary).run(grace);
  }
  summary.folded = recorder.finish([&] { return grace.is_over(); });
  summary.advanced = recorder.advanced();
  if (summary.folded) {
    remove_spent_checkpoints(*sweep, store->results(), plan.header, recorder.checkpoints());
  }
  return summary;
}

}  // namespace ddsweep
