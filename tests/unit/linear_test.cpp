// Relations between the kinds of linear fit. tools/check/campaign.py holds each to a plain
// solution.
#include <set>

#include "support.hpp"

namespace ddsweep {
namespace {

std::vector<double> column_of(Settings settings, Name column) {
  settings.insert({{"sweep.samples", "50"}, {"sweep.width", "7, 50, 131"}});
  std::vector<double> values;
  Collector collector;
  for (const auto& [cell, row] : collector.run(job_with(settings), image_data(60, 3, 0.3)).rows) {
    values.push_back(row[column]);
  }
  return values;
}

TEST(LinearFits, UnrestrainedFlowAndTruncationAreLeastSquares) {
  const auto loss_of = [](Settings settings) {
    settings.insert({{"sweep.radius", "0, 2"}, {"measure.validation", "20"}});
    return column_of(settings, kValidationMse);
  };
  const auto agrees =
      testing::Pointwise(testing::DoubleNear(1e-5), loss_of({{"sweep.penalty", "0"}}));
  EXPECT_THAT(loss_of({{"model.kind", "flow"}, {"sweep.time", "1e12"}}), agrees);
  EXPECT_THAT(loss_of({{"model.kind", "truncated"}, {"sweep.components", "50"}}), agrees);
}

void expect_same_losses(const Collector& got, const Collector& expected) {
  ASSERT_EQ(got.rows.size(), expected.rows.size());
  for (const auto& [cell, row] : expected.rows) {
    for (const Name column : {kTrainMse, kTestMse, kWeightNorm}) {
      EXPECT_NEAR(got.rows.at(cell)[column], row[column], 1e-6 * row[column] + 1e-9)
          << cell.width();
    }
  }
}

// Linear features have too low a rank for anything but the SVD.
TEST(LinearFits, AreTheSameWhetherFeaturesAreHeldOrBuiltAgain) {
  const Dataset data = image_data(20, 2, 0.3);
  for (Settings settings : std::vector<Settings>{
           {{"sweep.penalty", "0, 0.1, 1"}, {"model.features", "relu, linear, fourier"}},
           {{"sweep.width", "30..70, 800..840"}},
           {{"model.kind", "flow"}, {"sweep.time", "1, 1e9"}}}) {
    settings.insert({{"sweep.samples", "50"},
                     {"sweep.width", "7, 50, 51, 55, 1700"},
                     {"sweep.radius", "0, 2"}});
    Collector rebuilt;
    rebuilt.given_memory = Memory::kShort;
    expect_same_losses(rebuilt.run(job_with(settings), data),
                       Collector().run(job_with(settings), data));
  }
}

TEST(LinearFits, StoppedAtAnyLoopKeepOnlyRightRows) {
  const Dataset data = image_data(20, 2, 0.3);
  const Job job = job_with(
      {{"model.features", "linear"}, {"sweep.width", "5, 25, 40, 50"}, {"sweep.penalty", "0, 1"}});
  Collector whole;
  whole.run(job, data);
  const Index loops = std::numeric_limits<Index>::max() - whole.patience;
  std::set<std::size_t> sizes;
  for (Index patience = 0; patience < loops; patience += 1 + loops / 40) {
    Collector stopped;
    stopped.patience = patience;
    sizes.insert(stopped.run(job, data).rows.size());
    stopped.patience = std::numeric_limits<Index>::max();
    expect_same_losses(stopped.run(job, data), whole);
  }
  EXPECT_GT(sizes.size(), 3);
}

TEST(LinearFits, LogisticFitsDoNotDependOnTheirStarts) {
  const std::vector<double> together = column_of(
      {{"model.kind", "logistic"}, {"sweep.penalty", "1e-8, 1e-3, 0.1"}}, kTestCrossEntropy);
  const double alone =
      column_of({{"model.kind", "logistic"}, {"sweep.width", "131"}}, kTestCrossEntropy).at(0);
  EXPECT_NEAR(together.at(6), alone, 1e-5 * alone);
}

TEST(LinearFits, TheLimitIsTheSameWhateverSharesItsFactor) {
  for (const char* features : {"relu", "linear"}) {
    const auto loss_of = [&](const char* samples, const char* penalties) {
      return column_of({{"model.features", features},
                        {"model.penalty_scale", "width"},
                        {"sweep.width", "inf"},
                        {"sweep.samples", samples},
                        {"sweep.penalty", penalties}},
                       kTestMse);
    };
    const std::vector<double> together = loss_of("29, 399", "0, 0.001, 0.002");
    EXPECT_NEAR(together.at(0), loss_of("29", "0").at(0), 1e-6);
    EXPECT_NEAR(together.at(5), loss_of("399", "0.002").at(0), 1e-6);
  }
}

}  // namespace
}  // namespace ddsweep
