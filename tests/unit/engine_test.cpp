#include <queue>
#include <set>

#include "ddsweep/engine/run.hpp"
#include "ddsweep/store/store.hpp"
#include "engine/scheduler.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

/// Costs its widths, after a set-up that every piece repeats. Seed 13 throws at width 3.
class ToyModel final : public Model {
 public:
  [[nodiscard]] Index parameter_count(const Cell& cell, Shape /*shape*/) const override {
    return cell.width();
  }
  [[nodiscard]] Sharing sharing(const Sweep& /*sweep*/, const Cell& /*cell*/) const override {
    return {{kWidth}, {kWidth}};
  }
  [[nodiscard]] Estimate estimate(const Sweep& /*sweep*/,
                                  std::span<const Cell> cells) const override {
    Estimate estimate{1e10, 100};
    for (const Cell& cell : cells) estimate.cost += 1e10 * real(cell.width());
    return estimate;
  }
  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override {
    for (const Cell& cell : cells) {
      if (cell.seed() == 13 && cell.width() == 3) fail("unlucky");
      Row row = sweep.blank_row(cell);
      row.set(cell.seed() == 99 ? Name("undeclared") : kTestMse, real(++runs));
      reporter.emit(row);
    }
  }

  static inline std::atomic<Index> runs = 0;
};

Job toy_job(Settings settings) {
  register_model("toy", std::make_shared<ToyModel>());
  settings.insert({{"model.kind", "toy"}, {"sweep.width", "1..20"}});
  return job_with(settings);
}

std::shared_ptr<Sweep> toy_sweep(const Settings& settings) {
  return std::make_shared<Sweep>(toy_job(settings), image_data(4, 1, 1));
}

std::vector<Task> tasks_of(const Sweep& sweep) { return make_tasks(sweep, cells_of(sweep.job)); }

Cluster cluster_of(Index workers, double memory = 1e18) {
  return {std::vector<Cluster::Rank>(workers, {0, 1}), {memory}};
}

/// Drives the scheduler by a simulated clock, and returns when the last task ends.
double simulated_end(std::vector<Task> tasks, const Cluster& cluster,
                     const std::function<double(const Task&)>& seconds_of) {
  constexpr double kMessageSeconds = 0.01;  // two of the longest pauses between polls
  Scheduler scheduler(std::move(tasks), cluster);
  std::priority_queue<std::pair<double, Index>, std::vector<std::pair<double, Index>>,
                      std::greater<>>
      running;
  double now = 0;
  while (!scheduler.done()) {
    for (const auto& [rank, bundle] : scheduler.dispatch()) {
      double end = now + kMessageSeconds;
      for (const Task& task : bundle.tasks) end += seconds_of(task);
      running.emplace(end, bundle.id);
    }
    now = running.top().first;
    scheduler.finish(running.top().second);
    running.pop();
  }
  return now;
}

Summary run_into(World& world, const std::shared_ptr<const Sweep>& sweep,
                 const RunOptions& options) {
  return run_sweep(world, sweep, Contents(options.out), options);
}

TEST(EngineScheduler, KeepsUpToAThousandWorkersBusy) {
  // What each seed of jobs/figure06.ini took, with two running at once.
  constexpr std::array kMeasuredSeconds{6.91, 7.35, 5.82, 5.83, 5.0};
  const Dataset data = image_data(784, 10, 0.1, 100, 4000);
  for (const Index workers : {16, 128, 1024}) {
    const Job job = job_with({{"sweep.samples", "3000"},
                              {"sweep.width", "100, 2000, 3000, 6000, 12000"},
                              {"sweep.seed", fmt::format("1..{}", 10 * workers + 1)}});
    const Sweep sweep(job, data);
    const std::vector<Task> tasks = tasks_of(sweep);
    const auto seconds_of = [&](const Task& task) {
      const Index draw =
          Random(task.cells[0].seed(), Purpose::kErrorProbe).below(kMeasuredSeconds.size());
      return kMeasuredSeconds[draw] * task.estimate.cost / tasks[0].estimate.cost;
    };
    double work = 0;
    for (const Task& task : tasks) work += seconds_of(task);
    EXPECT_GT(
        work / real(workers) /
            simulated_end(divide_tasks(sweep, tasks, {workers}), cluster_of(workers), seconds_of),
        0.9)
        << workers;
  }
}

TEST(EngineScheduler, RunsNoMoreAtOnceThanFitsInMemory) {
  const std::vector<Task> tasks = tasks_of(*toy_sweep({{"sweep.seed", "1..6"}}));
  EXPECT_NEAR(simulated_end(tasks, cluster_of(6, 250), [](const Task&) { return 1; }), 3, 0.1);
}

TEST(EngineScheduler, SaysSoIfWaitingWorkCanNeverStart) {
  Scheduler scheduler(tasks_of(*toy_sweep({})), cluster_of(2, 50));
  EXPECT_THAT([&] { scheduler.dispatch(); }, testing::ThrowsMessage<std::runtime_error>(
                                                 testing::HasSubstr("1 task cannot start")));
}

TEST(EngineTasks, AreCutOnlyForIdleWorkers) {
  const auto sweep = toy_sweep({{"sweep.seed", "1..4"}});
  const std::vector<Task> tasks = tasks_of(*sweep);
  EXPECT_EQ(divide_tasks(*sweep, tasks, {4}).size(), 4);
  for (const Index workers : {3, 5, 8, 16}) {
    EXPECT_LT(longest_share(divide_tasks(*sweep, tasks, {workers}), {workers}),
              1.2 * total_cost(tasks) / real(workers))
        << workers;
  }
}

TEST(EngineTasks, ShareSampleCountsUnlessTheFeaturesDependOnThem) {
  const Dataset data = image_data(784, 10, 0.1, 100, 4000);
  const Job job = job_with({{"sweep.samples", "500..4000 by 500"}, {"sweep.width", "2000"}});
  const Sweep sweep(job, data);
  const std::vector<Task> tasks = tasks_of(sweep);
  EXPECT_EQ(tasks.size(), 1);
  EXPECT_LT(longest_share(divide_tasks(sweep, tasks, {4}), {4}), 0.6 * total_cost(tasks));
  EXPECT_EQ(tasks_of({with_keys(job, {{"model.features", "relu, forest"}}), data}).size(), 9);
}

TEST(EngineTasks, AreNotCutWhereThreadsDoBetter) {
  const Sweep sweep(job_with({{"sweep.samples", "3000"}, {"sweep.width", "500..12000 by 500"}}),
                    image_data(784, 10, 0.1, 100, 4000));
  const std::vector<Task> tasks = tasks_of(sweep);
  const Workers one_team{4, 1};
  EXPECT_EQ(divide_tasks(sweep, tasks, one_team).size(), 1);
  EXPECT_LT(longest_share(tasks, one_team), 0.28 * total_cost(tasks));
  EXPECT_GT(divide_tasks(sweep, tasks, {4}).size(), 1);
}

TEST(EngineTasks, GiveUpTheirSpareBytesOnlyIfTheyMust) {
  std::vector<Task> tasks{{{}, {.bytes = 100, .spare_bytes = 70}},
                          {{}, {.bytes = 50, .spare_bytes = 20}}};
  fit_tasks(tasks, 60);
  EXPECT_EQ(tasks[0].memory, Memory::kShort);
  EXPECT_EQ(tasks[1].memory, Memory::kAmple);
  EXPECT_EQ(largest_memory(tasks), 50);
}

TEST(EngineTasks, PackNetworksThatTakeTheSameBatches) {
  const Sweep sweep(job_with({{"model.kind", "network"},
                              {"sweep.width", "2..5"},
                              {"sweep.switch_point", "0, never"},
                              {"network.step", "0.01, 0.1"},
                              {"network.momentum", "0, 0.9"},
                              {"network.weight_decay", "0, 0.1"},
                              {"network.init_scale", "1, 2"},
                              {"network.batch", "8, 16"}}),
                    image_data(9, 2, 1));
  const std::vector<Task> tasks = tasks_of(sweep);
  EXPECT_EQ(tasks.size(), 4);  // chains and scratch networks, for each batch size
  EXPECT_GE(divide_tasks(sweep, tasks, {16}).size(), 16);
}

TEST(EngineShards, CoverEachCellOnceAndKeepSeedsTogether) {
  const auto sweep = toy_sweep({{"sweep.seed", "1..6"}});
  const std::vector<Cell> cells = cells_of(sweep->job);
  for (const Index count : {1, 3, 4, 200}) {
    std::vector<Cell> all;
    for (Index index = 0; index < count; ++index) {
      const std::vector<Cell> share = cells_of_shard(*sweep, cells, {index, count});
      std::set<Index> seeds;
      for (const Cell& cell : share) seeds.insert(all.emplace_back(cell).seed());
      EXPECT_TRUE(count != 3 || (seeds.size() == 2 && share.size() == 40));
    }
    std::ranges::sort(all);
    EXPECT_EQ(all, cells);
  }
}

TEST(EngineCluster, SharesCpusBetweenTheRanksThatCanUseThem) {
  const RankReport socket{"a", {0, 1, 2, 3, 4, 5}, 64, 1000};
  const std::vector<RankReport> reports{socket,
                                        socket,
                                        {"a", {6}, 64, 1000},
                                        {"b", {0, 1, 2, 3}, 2, 500},
                                        {"c", {0, 1, 2, 3}, 64, 500, 3}};
  const Cluster cluster = make_cluster(reports, std::nullopt, {.rank_bytes = 100});
  std::vector<Index> threads;
  for (const auto& rank : cluster.ranks) threads.push_back(rank.threads);
  EXPECT_THAT(threads, testing::ElementsAre(3, 3, 1, 2, 3));
  EXPECT_THAT(cluster.host_memory, testing::ElementsAre(700, 400, 400));
}

TEST(EngineCluster, CountsSharedDataOnceForEachHostThatHasRoomForIt) {
  const RankReport roomy{
      .host = "a", .cpus = {0}, .cpu_quota = 1, .memory = 1e10, .shareable_memory = 5e9};
  const RankReport cramped{
      .host = "b", .cpus = {0}, .cpu_quota = 1, .memory = 1e10, .shareable_memory = 64e6};
  const Cluster cluster = make_cluster(std::array{roomy, roomy, cramped, cramped}, 1,
                                       {.rank_bytes = 1.5e9, .data_bytes = 1e9});
  EXPECT_THAT(cluster.host_memory, testing::ElementsAre(8e9, 7e9));
  EXPECT_THAT(cluster.notes, testing::ElementsAre(testing::HasSubstr("/dev/shm on b")));
}

using EngineRun = InScratchFolder;

TEST_F(EngineRun, AnExceptionFailsTheRestOfItsTaskAndNothingElse) {
  const auto sweep = toy_sweep({{"sweep.width", "1..4"}, {"sweep.seed", "12..14"}});
  World world;
  EXPECT_EQ(run_into(world, sweep, {.out = folder / "r.h5", .threads = 3}).failures.at("unlucky"),
            2);
  const Results results = read_results(folder / "r.h5");
  ASSERT_EQ(results.rows.size(), 12);
  for (const Row& row : results.rows) {
    EXPECT_EQ(row.details->reason, row.cell.seed() == 13 && row.cell.width() >= 3 ? "unlucky" : "");
  }
}

TEST_F(EngineRun, CellsThatResolveAlikeAreComputedOnce) {
  World world;
  const RunOptions options{.out = folder / "r.h5", .threads = 2};
  ToyModel::runs = 0;
  EXPECT_EQ(
      run_into(world, toy_sweep({{"sweep.width", ""}, {"sweep.ratio", "0.5, 0.501, 1"}}), options)
          .computed,
      3);
  EXPECT_EQ(ToyModel::runs, 2);
  EXPECT_EQ(run_into(world, toy_sweep({{"sweep.width", "15, 16, threshold"}}), options).computed,
            3);
  EXPECT_EQ(ToyModel::runs, 3);
  std::map<Index, std::set<double>> losses;
  for (const Row& row : read_results(options.out).rows) {
    losses[row.resolved.width()].insert(row[kTestMse]);
  }
  EXPECT_EQ(losses[15].size() + losses[16].size() + losses[30].size(), 3);
}

TEST(EngineLibrary, RunsAJobIntoAFunctionAndStopsWhenAsked) {
  std::vector<Row> rows;
  const auto keep = [&](Row row) { rows.push_back(std::move(row)); };
  const Summary summary = run(toy_job({{"sweep.seed", "0, 99"}}), image_data(4, 1, 1), keep);
  EXPECT_EQ(rows.size(), 40);
  EXPECT_EQ(std::ranges::count_if(rows, &Row::ok), 20);
  EXPECT_THAT(summary.failures.begin()->first,
              testing::HasSubstr("columns that its model declares"));
  EXPECT_EQ(run(toy_job({}), image_data(4, 1, 1), keep, [] { return true; }).computed, 0);
}

// With every kind of thread at work, for ThreadSanitizer.
TEST_F(EngineRun, ShardsThatAreStoppedAgainAndAgainGiveEachCellOnce) {
  for (const char* kind : {"ridge", "network"}) {
    Settings settings{{"model.kind", kind}, {"sweep.width", "3..40 log 9"}, {"sweep.seed", "0..7"}};
    const bool is_ridge = kind == std::string("ridge");
    if (!is_ridge) settings["network.epochs"] = "20";
    const auto sweep = std::make_shared<Sweep>(job_with(settings), image_data(12, 2, 0.3));
    const Path out = folder / kind;
    const auto run_shard = [&](Index index) {
      World world;
      for (int patience = 1;; patience *= 2) {
        RunOptions options{.out = out, .threads = 3, .shard = {index, 2}};
        options.stop = [left = patience]() mutable { return --left < 0; };
        if (const Summary summary = run_into(world, sweep, options);
            summary.computed == summary.missing) {
          return;
        }
      }
    };
    std::jthread other(run_shard, 1);
    run_shard(0);
    other.join();
    const Results results = read_results(out);
    EXPECT_EQ(std::ranges::count_if(results.rows, &Row::ok), 72);
    EXPECT_EQ(Contents(out).rows_only_in_parts(), 0);
  }
}

}  // namespace
}  // namespace ddsweep
