#include <algorithm>

#include "ddsweep/core/bytes.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/engine/plan.hpp"
#include "ddsweep/engine/run.hpp"
#include "ddsweep/job/options.hpp"
#include "engine/pool.hpp"
#include "engine/progress.hpp"
#include "engine/recorder.hpp"
#include "engine/scheduler.hpp"

namespace ddsweep {
namespace {

// How long running tasks get to save their work once a run has been asked to stop.
constexpr double kGraceSeconds = 10;

Cluster gather_cluster(World& world, const Plan& plan, std::optional<Index> threads) {
  std::vector<RankReport> reports(world.size());
  reports[0] = report_this_rank();
  reports[0].memory -= plan.row_bytes;
  for (Index heard = 1; heard < world.size(); ++heard) {
    World::Message message = world.wait().value();
    reports[message.from] = from_bytes<RankReport>(std::move(message.bytes));
  }
  return make_cluster(reports, threads, plan.resident_bytes);
}

void start_workers(World& world, const Sweep& sweep, const Cluster& cluster) {
  if (world.size() == 1) return;
  std::string data = to_bytes(sweep.data);
  const Settings job = settings_of(sweep.job);
  for (Index rank = 1; rank < world.size(); ++rank) {
    world.send(rank, to_bytes(Order(Start{job, cluster.ranks[rank].threads})));
  }
  world.broadcast(data);
}

class Master {
 public:
  Master(World& world, const std::shared_ptr<const Sweep>& sweep, Store& store, const Plan& plan,
         std::vector<Task> tasks, const Cluster& cluster)
      : world_(world),
        model_(*sweep->model),
        recorder_(store, plan.header, model_.columns()),
        progress_(plan.missing, total_cost(tasks)),
        scheduler_(std::move(tasks), cluster),
        pool_(sweep, cluster.ranks[0].threads) {}

  /// Returns how many cells got a row.
  Index run(double deadline) {
    while (!scheduler_.done() && steady_seconds() < give_up_at_) {
      if (signalled_ || stop_signalled() || steady_seconds() >= deadline) stop();
      hand_out();
      take(pool_.collect(world_.pause()));
      while (auto message = world_.poll()) take(from_bytes<Report>(std::move(message->bytes)));
      hand_out();  // before writing, so that nobody waits for the disk
      stopping() ? recorder_.commit() : recorder_.tick();
      progress_.tick();
    }
    recorder_.commit();
    return progress_.cells_done();
  }

  [[nodiscard]] const std::map<std::string, Index>& failures() const { return failures_; }
  [[nodiscard]] bool advanced() const { return recorder_.advanced(); }

 private:
  [[nodiscard]] bool stopping() const { return give_up_at_ != kNever; }

  void hand_out() {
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

  void take(Report report) {
    for (const Row& row : report.rows) {
      if (!row.ok()) ++failures_[row.reason];
    }
    for (const Index bundle : report.finished_bundles) scheduler_.finish(bundle);
    signalled_ = signalled_ || report.signalled;
    progress_.add(std::ssize(report.rows), report.cost_done);
    recorder_.add(std::move(report.rows), std::move(report.checkpoints));
  }

  void stop() {
    if (stopping()) return;
    give_up_at_ = steady_seconds() + kGraceSeconds;
    scheduler_.cancel();
    pool_.stop();
    for (Index rank = 1; rank < world_.size(); ++rank) world_.send(rank, to_bytes(Order(Stop{})));
    progress_.erase();
    say("stopping: saving what is done");
  }

  World& world_;
  const Model& model_;
  Recorder recorder_;
  Progress progress_;
  Scheduler scheduler_;
  Pool pool_;
  std::map<std::string, Index> failures_;
  bool signalled_ = false;
  double give_up_at_ = kNever;
};

// A kill between a task's last rows and the removal of its checkpoints leaves those behind.
void remove_spent_checkpoints(const Sweep& sweep, const Store& store, const Header& header) {
  Checkpoints checkpoints(store.parts_folder(), header);
  if (!checkpoints.any()) return;
  const std::vector<Cell> grid = cells_of(sweep.job, sweep.data.shape());
  if (!store.results().missing(grid, header).empty()) return;
  for (const Task& task : make_tasks(*sweep.model, grid)) {
    if (task.estimate.sequential) continue;  // a longer chain goes on from where this one ended
    for (const std::string& key : sweep.model->checkpoint_keys(task.cells)) {
      checkpoints.save(key, "");
    }
  }
}

void report_failures(const std::map<std::string, Index>& failures) {
  constexpr std::size_t kShown = 5;
  std::size_t shown = 0;
  for (const auto& [reason, count] : failures) {
    if (shown++ < kShown) say("{} failed: {}", counted(count, "cell"), reason);
  }
  if (shown > kShown) say("and more; `ddtool status` lists the failures");
}

}  // namespace

Exit run_sweep(World& world, const std::shared_ptr<const Sweep>& sweep, const RunOptions& options) {
  const double began = steady_seconds();
  const std::string name = options.out.string();
  Store store(options.out, options.fresh);
  Plan plan = make_plan(*sweep, store.results(), name, options.shard);
  plan.header.libraries = options.libraries;
  const Cluster cluster = gather_cluster(world, plan, options.threads);
  require_memory(plan, plan.resident_bytes + std::ranges::max(cluster.host_memory));
  store.prepare_to_write();
  if (options.fresh) store.clear();

  say("data: {}", describe(sweep->data));
  if (store.rows_only_in_parts() > 0 && options.shard.count == 1 && !exists(options.out)) {
    say("found {} in {}; --fresh starts over", counted(store.rows_only_in_parts(), "row"),
        store.parts_folder().string());
  }
  Index computed = 0;
  bool advanced = false;
  std::map<std::string, Index> failures;
  if (plan.missing > 0) {
    const Index workers = cluster.room_for(largest_memory(plan.tasks));
    std::vector<Task> tasks =
        divide_tasks(*sweep->model, std::move(plan.tasks), std::max<Index>(workers, 1));
    say("{}: {} to compute in {}, on {} with {} in all", counted(plan.cells, "cell"),
        plan.missing == plan.cells ? "all" : counted(plan.missing, "missing cell"),
        counted(std::ssize(tasks), "task"), counted(world.size(), "rank"),
        counted(cluster.threads(), "thread"));
    start_workers(world, *sweep, cluster);
    Master master(world, sweep, store, plan, std::move(tasks), cluster);
    computed = master.run(options.deadline);
    failures = master.failures();
    advanced = master.advanced();
  }
  store.fold();
  remove_spent_checkpoints(*sweep, store, plan.header);

  report_failures(failures);
  if (computed < plan.missing) {
    say("stopped with {} left; the same command{} goes on from here",
        counted(plan.missing - computed, "cell"), options.fresh ? ", without --fresh," : "");
    if (!cancel_signalled()) options.on_out_of_time(advanced);
    return Exit::kStopped;
  }
  if (plan.missing == 0) {
    say("nothing to compute: {} has all {}", name, counted(plan.cells, "cell"));
  } else {
    say("wrote {} to {} in {}", counted(computed, "cell"), name,
        duration_text(steady_seconds() - began));
  }
  return failures.empty() ? Exit::kDone : Exit::kFailure;
}

}  // namespace ddsweep
