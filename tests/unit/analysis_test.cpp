#include "analysis/keys.hpp"
#include "ddsweep/analysis/findings.hpp"
#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/analysis/tables.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

using Story = std::function<double(const Cell&)>;

/// Made-up results in which every measure follows `story`, give or take `noise`. The threshold is
/// 100.
Results told(Settings settings, const Story& story, double noise = 0.02, Index draw = 0) {
  const bool is_network = settings.contains("model.kind");
  settings.insert({{"sweep.width", "25, 40, 50, 90, 100, 150, 200, 400"},
                   {"sweep.samples", is_network ? "301" : "100"},
                   {"sweep.seed", "0..4"}});
  Results results{{job_with(settings), "checksum", {1, 1}}, common_columns()};
  results.header.target_variance = 1;
  results.columns.push_back({Name("short_test_mse"), "loss"});
  Random random(draw, Purpose::kErrorProbe);
  for (const Cell& cell : cells_of(results.header.job)) {
    const auto value = [&] { return story(cell) * std::exp(noise * random.normal()); };
    results.rows.push_back({cell,
                            {{kThreshold, 100},
                             {kTrainMse, cell.width() < 100 ? 0.5 : 0},
                             {kTestMse, value()},
                             {kWeightNorm, value()},
                             {Name("short_test_mse"), std::exp(noise * random.normal())}}});
  }
  return results;
}

struct Case {
  const char* id;
  Settings settings;
  Story for_it;
  Story against_it;
};

bool is_grown(const Cell& cell) { return cell[kWidth] < cell[paper::kSwitchPoint]; }
double peaked(const Cell& cell) { return cell.width() == 100 ? 50 : 100 / real(cell.width()); }
double rising(const Cell& cell) { return real(cell.width()); }
double falling(const Cell& cell) { return 1 / real(cell.width()); }

std::vector<Case> all_cases() {
  const Settings::value_type network{"model.kind", "network"};
  return {{"double_descent", {}, peaked, falling},
          {"large_radius", {{"sweep.radius", "0, 1000"}}, rising, peaked},
          {"large_penalty",
           {{"sweep.penalty", "1e-8, 100"}},
           [](const Cell& cell) {
             return cell[paper::kPenalty].number() < 1 ? peaked(cell) : falling(cell);
           },
           peaked},
          {"norm_falls", {}, falling, rising},
          {"continued_reuse", {network, {"sweep.switch_point", "never"}}, rising, peaked},
          {"switch_point",
           {network, {"sweep.switch_point", "200"}},
           [](const Cell& cell) { return is_grown(cell) ? 2 : 1; },
           [](const Cell& cell) { return cell.width() < 100 ? 2 : 1; }},
          {"early_stopping",
           {network, {"network.patience", "5"}, {"network.init_scale", "0.1"}},
           falling,
           rising},
          {"training_length",
           {network, {"sweep.switch_point", "0, never"}, {"network.scratch_epochs", "cumulative"}},
           [](const Cell&) { return 4; },
           [](const Cell& cell) { return is_grown(cell) ? 4 : 1.2; }}};
}

Claim claim_of(const std::string& id, const std::vector<Results>& all) {
  std::vector<Experiment> experiments;
  for (const Results& results : all) {
    std::ranges::move(split_experiments("made up", make_frame(results)),
                      std::back_inserter(experiments));
  }
  const std::vector<Claim> claims = check_claims(experiments, experiments);
  return *std::ranges::find(claims, id, &Claim::id);
}

TEST(AnalysisClaims, VerdictsFollowTheData) {
  for (const auto& [id, settings, for_it, against_it] : all_cases()) {
    EXPECT_EQ(claim_of(id, {told(settings, for_it)}).verdict, Verdict::kSupported) << id;
    EXPECT_EQ(claim_of(id, {told(settings, against_it)}).verdict, Verdict::kContradicted) << id;
  }
}

TEST(AnalysisClaims, ALossThatKeepsRisingHasNoPeak) {
  const Story story = [](const Cell& cell) {
    return cell[paper::kPenalty].number() < 1 ? peaked(cell) : rising(cell);
  };
  EXPECT_EQ(claim_of("large_penalty", {told({{"sweep.penalty", "1e-8, 100"}}, story)}).verdict,
            Verdict::kSupported);
}

TEST(AnalysisClaims, PureNoiseIsInconclusiveAsOftenAsItsIntervalsPromise) {
  for (const Case& one : all_cases()) {
    int inconclusive = 0;
    for (Index draw = 0; draw < 100; ++draw) {
      const Claim claim =
          claim_of(one.id, {told(
                               one.settings, [](const Cell&) { return 1; }, 0.5, draw)});
      inconclusive += claim.verdict == Verdict::kInconclusive ? 1 : 0;
    }
    EXPECT_GE(inconclusive, 88) << one.id;
  }
}

TEST(AnalysisClaims, TheRivalExplanationNeedsASecondChain) {
  const Case control = all_cases().back();
  const Results usual = told(control.settings, control.against_it);
  const auto gentle = [](double loss) {
    return told({{"model.kind", "network"},
                 {"sweep.switch_point", "never"},
                 {"network.growth_scale", "0.01"}},
                [=](const Cell&) { return loss; });
  };
  EXPECT_THAT(claim_of("growth_scale", {usual}).advice,
              testing::HasSubstr("smaller network.growth_scale"));
  EXPECT_EQ(claim_of("growth_scale", {usual, gentle(1.2)}).verdict, Verdict::kSupported);
  EXPECT_EQ(claim_of("growth_scale", {usual, gentle(4)}).verdict, Verdict::kContradicted);
  Settings both = control.settings;
  both["network.growth_scale"] = "0.01, 0.1";
  const Story story = [](const Cell& cell) {
    return is_grown(cell) && cell[paper::kGrowthScale] == 0.1 ? 4 : 1.2;
  };
  EXPECT_EQ(claim_of("growth_scale", {told(both, story)}).verdict, Verdict::kSupported);
}

TEST(AnalysisClaims, SayWhatAGridLacks) {
  const Claim claim = claim_of("double_descent", {told({{"sweep.width", "10, 50, 400"}}, peaked)});
  EXPECT_EQ(claim.verdict, Verdict::kNotTested);
  EXPECT_EQ(claim.advice, "add a width near 100");
  EXPECT_EQ(claim_of("double_descent", {told({{"sweep.seed", "0"}}, peaked)}).verdict,
            Verdict::kInconclusive);
}

Findings findings_of(const Results& results) {
  return find_features(split_experiments("", make_frame(results)).at(0)).at(0);
}

Results changed(Results results, const std::function<void(Row&)>& change) {
  std::ranges::for_each(results.rows, change);
  return results;
}

TEST(AnalysisFindings, LocateThePeakIfThereIsOne) {
  EXPECT_EQ(findings_of(told({}, peaked)).peak.along, 100);
  const Findings none = findings_of(told({}, falling, 0));
  EXPECT_TRUE(std::isnan(none.peak.along));
  EXPECT_NEAR(none.norm_correlation, 1, 1e-12);
}

TEST(AnalysisClaims, TheThresholdIsWhereTheModelInterpolates) {
  const auto fitting_from = [](Index width) {
    const Story story = [](const Cell& cell) { return cell.width() == 200 ? 50 : 1; };
    return changed(told({}, story),
                   [=](Row& row) { row.set(kTrainMse, row.cell.width() < width ? 0.5 : 0); });
  };
  EXPECT_EQ(findings_of(fitting_from(150)).threshold.place, 100);  // the grid has no width between
  EXPECT_EQ(findings_of(fitting_from(200)).threshold.place, 200);
  EXPECT_EQ(claim_of("double_descent", {fitting_from(200)}).verdict, Verdict::kSupported);
  EXPECT_THAT(claim_of("double_descent", {fitting_from(999)}).advice,
              testing::HasSubstr("never interpolates"));
}

TEST(AnalysisClaims, EqualLossesAndLossesNearZeroAreNoEvidence) {
  const Story level = [](const Cell& cell) { return 1 + 1e-6 * peaked(cell); };
  const Story tiny = [](const Cell& cell) { return 1e-20 * peaked(cell); };
  for (const Story& story : {level, tiny}) {
    const Claim claim = claim_of("double_descent", {told({}, story, 0)});
    EXPECT_EQ(claim.verdict, Verdict::kInconclusive);
    EXPECT_THAT(claim.advice, testing::HasSubstr("within 1%"));
  }
}

TEST(AnalysisClaims, AFallingNormIsSetAgainstWhatTheScaleGives) {
  const Story slow = [](const Cell& cell) { return std::pow(real(cell.width()), -0.2); };
  const Claim claim = claim_of("norm_falls", {told({}, slow)});
  EXPECT_EQ(claim.verdict, Verdict::kSupported);
  EXPECT_EQ(claim.evidence.at(1).verdict, Verdict::kContradicted);
}

TEST(AnalysisClaims, SurvivorsDoNotSpeakForFailedSeeds) {
  const auto failing = [](Index seeds) {
    return changed(told({}, peaked), [=](Row& row) {
      if (row.cell.width() == 100 && row.cell.seed() < seeds) {
        row.set_failed(Status::kNotFinite, "diverged");
      }
    });
  };
  const Claim claim = claim_of("double_descent", {failing(2)});
  EXPECT_EQ(claim.verdict, Verdict::kInconclusive);
  EXPECT_EQ(claim.evidence[0].left_out, "2 failed");
  const Frame frame = make_frame(failing(2), {{"width=100"}});
  EXPECT_EQ(summarise(frame.records, kTestMse).median,
            std::max({frame.records[2][kTestMse], frame.records[3][kTestMse],
                      frame.records[4][kTestMse]}));
  EXPECT_EQ(findings_of(failing(4)).lost_points, 1);
  EXPECT_NE(findings_of(failing(4)).peak.along, 100);
}

TEST(AnalysisClaims, APeakAnywhereIsTestedButOneInNoiseIsSeldomSupported) {
  const Settings network{{"model.kind", "network"}};
  const Story early = [](const Cell& cell) { return cell.width() == 50 ? 2 : 1; };
  EXPECT_EQ(claim_of("double_descent", {told(network, early)}).verdict, Verdict::kSupported);
  int supported = 0;
  for (Index draw = 0; draw < 200; ++draw) {
    const Results noise = told(
        network, [](const Cell&) { return 1; }, 0.5, draw);
    supported += claim_of("double_descent", {noise}).verdict == Verdict::kSupported ? 1 : 0;
  }
  EXPECT_LE(supported, 10);
}

TEST(AnalysisStatistics, MatchTextbookValues) {
  const Statistics summary = summarise({4, 1, 3, 10, 2});
  EXPECT_EQ(summary.median, 3);
  EXPECT_EQ(summary.upper_quartile, 4);
  EXPECT_NEAR(summary.deviation, std::sqrt(12.5), 1e-12);
  EXPECT_NEAR(margin_of_mean(summary), 2.776445 * std::sqrt(2.5), 1e-5);
}

TEST(AnalysisTheory, GivesTheExactGaussianRisk) {
  const Frame frame = make_frame(told({{"data.source", "gaussian"},
                                       {"model.features", "identity"},
                                       {"model.bias", "false"},
                                       {"sweep.samples", "40"},
                                       {"sweep.width", "10, 25, 40, 60, 100"},
                                       {"sweep.seed", "0"}},
                                      rising));
  std::vector<double> risks;
  for (const Record& record : frame.records) {
    risks.push_back(record[Name("exact_mse")]);
  }
  EXPECT_THAT(risks,
              testing::Pointwise(testing::DoubleNear(1e-6),
                                 std::vector{1.546552, 2.785714, kInfinity, 2.218421, 1.019492}));
  EXPECT_NEAR(frame.records[3][Name("exact_bias_squared")], 0.717, 1e-3);
}

TEST(AnalysisTables, TextIsNeverAFormula) {
  EXPECT_EQ(csv_field("=cmd|'/c calc'"), "'=cmd|'/c calc'");
  EXPECT_EQ(csv_field("-1,\"2\""), "\"'-1,\"\"2\"\"\"");
}

}  // namespace
}  // namespace ddsweep
