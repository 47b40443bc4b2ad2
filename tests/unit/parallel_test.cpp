#include "ddsweep/core/parallel.hpp"

#include <thread>

#include "ddsweep/core/environment.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

/// False if that many calls are not under way at once within a minute.
bool meet(std::atomic<Index>& arrived, Index count) {
  ++arrived;
  for (const double end = steady_seconds() + 60; arrived < count; std::this_thread::yield()) {
    if (steady_seconds() > end) return false;
  }
  return true;
}

TEST(ThreadsTeam, RunsEachPieceOfNestedLoopsOnce) {
  std::vector<int> calls(1003);
  Team(16).run([&] {
    parallel_pieces(1003, 100, [&](Index first, Index count) {
      parallel_for(count, [&](Index i) { calls[first + i] += team_threads(); });
    });
  });
  EXPECT_THAT(calls, testing::Each(16));
  EXPECT_EQ(team_threads(), 1);
}

TEST(ThreadsTeam, GivesATaskTheCoreOfAnotherThatEnds) {
  const Team team(2);
  std::atomic<Index> started = 0;
  std::atomic<Index> pieces = 0;
  const std::jthread other([&] { team.run([&] { EXPECT_TRUE(meet(started, 3)); }); });
  team.run([&] {
    EXPECT_TRUE(meet(started, 2));
    parallel_for(2, [&](Index /*piece*/) {
      ++started;  // only now may the other end
      EXPECT_TRUE(meet(pieces, 2));
    });
  });
}

TEST(ThreadsTeam, NeverKeepsMoreThreadsBusyThanItHas) {
  const Team team(3);
  std::atomic<Index> busy = 0;
  const auto task = [&] {
    team.run([&] {
      parallel_for(300, [&](Index /*piece*/) {
        EXPECT_LE(++busy, 3);
        std::this_thread::yield();
        --busy;
      });
    });
  };
  const std::array tasks{std::jthread(task), std::jthread(task), std::jthread(task)};
}

TEST(ThreadsTeam, PassesOnErrorsAndInterruptions) {
  for (const Index threads : {1, 4}) {
    const Team team(threads);
    const auto unlucky = [](Index piece) {
      if (piece == 13) refuse("unlucky");
    };
    EXPECT_THAT([&] { team.run([&] { parallel_for(50, unlucky); }); }, refuses("unlucky"));
    std::atomic<Index> done = 0;
    const auto loop = [&] { parallel_for(1000, [&](Index /*piece*/) { ++done; }); };
    team.run([&] {
      EXPECT_FALSE(interruptible([&] { return done > 10; }, loop));
      EXPECT_LE(done.exchange(0), 10 + threads);
      EXPECT_TRUE(interruptible([] { return true; }, [&] { uninterrupted(loop); }));
    });
    EXPECT_EQ(done, 1000);
  }
}

TEST(ThreadsOnce, RunsOnceFromInsideLoopsAndAgainAfterAnError) {
  Once once;
  EXPECT_THAT([&] { once.run([] { refuse("first"); }); }, refuses("first"));
  std::vector<int> values(200);
  Team(16).run([&] {
    parallel_for(200, [&](Index reader) {
      once.run([&] { parallel_for(200, [&](Index i) { ++values[i]; }); });
      EXPECT_EQ(values[reader], 1);
    });
  });
}

struct ThreadsCase {
  const char* name;
  Settings settings;
  double ink = 0.2;
};

class ThreadsModels : public testing::TestWithParam<ThreadsCase> {};

// Each job is just large enough for its loops to have several pieces.
TEST_P(ThreadsModels, GiveTheSameBitsOnSixteenThreadsAsOnOne) {
  const Job job = job_with(GetParam().settings);
  const Dataset data = image_data(33, 2, GetParam().ink, 1100, 900);
  Collector alone;
  Collector shared;
  alone.run(job, data);
  Team(16).run([&] { shared.run(job, data); });
  ASSERT_EQ(shared.rows.size(), cells_of(job).size());
  for (auto& [cell, row] : shared.rows) {
    EXPECT_TRUE(row.ok());
    row.set(kSeconds, alone.rows.at(cell)[kSeconds]);
    EXPECT_TRUE(row.values == alone.rows.at(cell).values) << cell_text(cell, job);
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, ThreadsModels,
    testing::Values(ThreadsCase{"ridge",
                                {{"sweep.samples", "600"},
                                 {"sweep.width", "40, 600, 640, 800"},
                                 {"sweep.penalty", "0.1, 0.2"},
                                 {"sweep.radius", "1"}}},
                    ThreadsCase{"dense_fourier",
                                {{"model.features", "fourier"},
                                 {"sweep.samples", "800"},
                                 {"sweep.width", "20..60"}},
                                1},
                    ThreadsCase{"svd",
                                {{"model.features", "linear"},
                                 {"sweep.samples", "410"},
                                 {"sweep.width", "402, 420"},
                                 {"sweep.penalty", "0"}}},
                    ThreadsCase{"diagnostics",
                                {{"model.features", "forest"},
                                 {"sweep.samples", "250"},
                                 {"sweep.width", "100, 300"},
                                 {"sweep.penalty", "1"},
                                 {"measure.diagnostics", "true"}}},
                    ThreadsCase{"limit", {{"sweep.samples", "600"}, {"sweep.width", "inf"}}},
                    ThreadsCase{"flow",
                                {{"model.kind", "flow"},
                                 {"sweep.samples", "410"},
                                 {"sweep.width", "420"},
                                 {"sweep.time", "1"}}},
                    ThreadsCase{"logistic",
                                {{"model.kind", "logistic"},
                                 {"sweep.samples", "800"},
                                 {"sweep.width", "90"},
                                 {"sweep.penalty", "1"}}},
                    ThreadsCase{"network",
                                {{"model.kind", "network"},
                                 {"sweep.width", "3, 40"},
                                 {"network.depth", "2"},
                                 {"network.epochs", "2"}}}),
    [](const auto& given) { return given.param.name; });

}  // namespace
}  // namespace ddsweep
