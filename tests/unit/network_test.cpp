#include "network/trainer.hpp"
#include "support.hpp"

namespace ddsweep::network {
namespace {

class NetworkSweep : public testing::Test {
 public:
  static Job job(Settings settings) {
    settings.insert({{"model.kind", "network"},
                     {"network.epochs", "6"},
                     {"network.batch", "16"},
                     {"sweep.width", "3, 5, 20"},
                     {"sweep.samples", "60"},
                     {"sweep.switch_point", "0, 20, never"}});
    return job_with(settings);
  }
  [[nodiscard]] std::map<Cell, Row> rows_of(const Job& given) const {
    auto rows = Collector().run(given, data).rows;
    for (auto& [cell, row] : rows) row.set(kSeconds, 0);
    return rows;
  }
  static const Row& at(const std::map<Cell, Row>& rows, double width, double switch_point) {
    return std::ranges::find_if(rows,
                                [&](const auto& entry) {
                                  return entry.first[kWidth] == width &&
                                         entry.first[kSwitchPoint] == switch_point;
                                })
        ->second;
  }

  const Dataset data = image_data(30, 3, 0.3);
};

TEST_F(NetworkSweep, SwitchPointsShareOneChainAndOneScratchPass) {
  const auto rows = rows_of(job({}));
  EXPECT_EQ(at(rows, 5, 20).values, at(rows, 5, kInfinity).values);
  EXPECT_EQ(at(rows, 20, 20).values, at(rows, 20, 0).values);
  EXPECT_EQ(at(rows, 3, kInfinity).values, at(rows, 3, 0).values);
  EXPECT_EQ(at(rows, 20, kInfinity)[kCumulativeEpochs], 18);
  EXPECT_EQ(at(rows, 20, kInfinity)[kGrown], 1);
  EXPECT_EQ(at(rows_of(job({{"sweep.switch_point", "never"}})), 20, kInfinity).values,
            at(rows, 20, kInfinity).values);
}

TEST_F(NetworkSweep, StoppingAnywhereChangesNoBit) {
  for (const Job& given : {job({{"measure.history", "true"}}),
                           job({{"network.patience", "2"}, {"network.validation_samples", "20"}}),
                           job({{"network.scratch_epochs", "cumulative"}}),
                           job({{"network.depth", "2"},
                                {"network.optimizer", "adamw"},
                                {"network.schedule", "cosine"},
                                {"network.loss", "cross_entropy"},
                                {"measure.history", "true"}}),
                           job({{"network.step", "0.01, 0.03"},
                                {"network.patience", "1"},
                                {"network.validation_samples", "20"}})}) {
    const auto whole = rows_of(given);
    Collector collector;
    for (Index round = 0; collector.rows.size() < whole.size(); ++round) {
      ASSERT_LT(round, 100);
      collector.patience = 3 + round % 4;
      collector.run(given, data);
    }
    for (auto& [cell, row] : collector.rows) {
      row.set(kSeconds, 0);
      EXPECT_EQ(row.values, whole.at(cell).values);
      EXPECT_EQ(row.details->history, whole.at(cell).details->history);
    }
    for (const auto& [key, state] : collector.checkpoints) {
      EXPECT_EQ(state.empty(), !key.ends_with("chain")) << key;
    }
  }
}

// One of the steps diverges, beside networks that must not notice.
TEST_F(NetworkSweep, EachCellOfAMixedGridIsItsSettingAlone) {
  const Job mixed = job({{"network.step", "0.05, 1e6"},
                         {"network.momentum", "0, 0.9"},
                         {"network.weight_decay", "0, 0.1"},
                         {"network.init_scale", "0.5, 1"},
                         {"network.growth_scale", "0.01, 0.1"},
                         {"network.epochs", "3"}});
  const auto rows = rows_of(mixed);
  EXPECT_EQ(rows.size(), 3 * 16 * 5);
  for (const Block& block : blocks_of(mixed)) {
    Settings alone;
    for (const auto& [key, value] : block.setting.setting_entries()) alone[*key] = value.text();
    for (const auto& [cell, row] : rows_of(job(alone))) {
      EXPECT_EQ(row.values, rows.at(cell).values) << cell.text();
      EXPECT_EQ(row.ok(), cell[kStep].number() < 1);
    }
  }
}

TEST_F(NetworkSweep, EachOptimizerHasItsOwnDefaultStep) {
  const auto rows = rows_of(job({{"network.optimizer", "sgd, adam"}, {"network.depth", "1, 2"}}));
  EXPECT_EQ(rows.size(), 4 * 9);
  for (const auto& [cell, row] : rows) {
    EXPECT_EQ(cell[kStep].number(), cell[kOptimizer].is("sgd") ? 0.01 : 0.001);
    EXPECT_EQ(cell[kMomentum].is_used(), cell[kOptimizer].is("sgd"));
  }
  for (const auto& [cell, row] : rows_of(job({{"network.optimizer", "adam"}}))) {
    EXPECT_EQ(row.values, rows.at(cell).values);
  }
}

TEST_F(NetworkSweep, ALongerLadderGoesOnFromTheLastNetwork) {
  const Job shorter = job({{"sweep.switch_point", "never"}, {"sweep.width", "3, 5"}});
  const Job longer = job({{"sweep.switch_point", "never"}});
  Collector collector;
  collector.run(shorter, data);
  collector.patience = 9;  // enough for the six epochs of one network, but not for three
  collector.run(longer, data);
  EXPECT_EQ(at(collector.rows, 20, kInfinity)[kTestMse],
            at(rows_of(longer), 20, kInfinity)[kTestMse]);
}

TEST_F(NetworkSweep, EarlyStoppingReportsTheBestEpoch) {
  const Row stopped = at(rows_of(job({{"network.epochs", "500"},
                                      {"network.patience", "5"},
                                      {"network.validation_samples", "100"}})),
                         20, 0);
  EXPECT_EQ(stopped[kEpochs], stopped[kBestEpoch] + 5);
  const Row plain = at(
      rows_of(job({{"network.epochs", std::to_string(std::lround(stopped[kBestEpoch]))}})), 20, 0);
  EXPECT_EQ(stopped[kTestMse], plain[kTestMse]);
}

TEST_F(NetworkSweep, BelkinsScheduleActsOnlyBelowTheThreshold) {
  // With 400 samples the threshold is 36; with 20 it is 2.
  const Settings belkin{{"network.schedule", "belkin"},
                        {"network.epochs", "502"},
                        {"sweep.switch_point", "0"},
                        {"measure.history", "true"}};
  const auto with = [&](Settings settings) {
    settings.insert(belkin.begin(), belkin.end());
    return rows_of(job(settings)).begin()->second;
  };
  const Row fitted = with({{"sweep.samples", "300"}, {"sweep.width", "25"}});
  EXPECT_LT(fitted[kEpochs], 502);
  EXPECT_EQ(fitted[kTrainError], 0);
  EXPECT_EQ(with({{"sweep.samples", "20"}, {"sweep.width", "20"}})[kEpochs], 502);
  const Row cut = with({{"sweep.samples", "100"}, {"sweep.width", "1"}});
  const Row constant =
      with({{"sweep.samples", "100"}, {"sweep.width", "1"}, {"network.schedule", "constant"}});
  EXPECT_EQ(cut.details->history.end()[-3], constant.details->history.end()[-3]);  // epoch 398
  EXPECT_NE(cut.details->history.end()[-2], constant.details->history.end()[-2]);  // epoch 501
}

TEST_F(NetworkSweep, ALongScratchRunPassesThroughTheUsualOne) {
  const Row longer = at(rows_of(job({{"network.scratch_epochs", "cumulative"}})), 20, 0);
  EXPECT_EQ(longer[kEpochs], 18);
  EXPECT_EQ(longer[kShortTestMse], at(rows_of(job({})), 20, 0)[kTestMse]);
}

TEST_F(NetworkSweep, DivergenceFailsTheCellAndWhatGrowsFromIt) {
  const auto rows = rows_of(job({{"network.step", "1000"}, {"network.epochs", "50"}}));
  EXPECT_THAT(at(rows, 3, 0).details->reason, testing::HasSubstr("diverged"));
  EXPECT_THAT(at(rows, 20, kInfinity).details->reason,
              testing::HasSubstr("would grow from width 3"));
}

}  // namespace
}  // namespace ddsweep::network
