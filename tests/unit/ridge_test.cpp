#include <Eigen/Cholesky>

#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/trust.hpp"
#include "ridge/measures/measures.hpp"
#include "ridge/solvers/dual_plan.hpp"
#include "ridge/solvers/lanczos.hpp"
#include "ridge/solvers/solvers.hpp"
#include "ridge_reference.hpp"
#include "support.hpp"

namespace ddsweep::linear::ridge {
namespace {

double mean_loss(const Matrix& outputs, const Matrix& targets) {
  return (outputs - targets).squaredNorm() / real(targets.rows());
}

/// The numbers of one cell, as `ddsweep dump` would give them.
struct Posed {
  Posed(const Dataset& data, const Cell& cell) {
    const TestSet test(data);
    const SharedData shared(data);
    const Setup setup(shared, test, {&cell, 1}, cell.samples());
    features = setup.problem.features();
    targets = setup.problem.targets;
    anchor = setup.of_cell(cell, setup.problem.anchor_rhs(cell.width()));
    test_targets = test.answers.targets();
    test_features.resize(data.test.size(), cell.width());
    setup.map->fill(test.inputs, {}, test_features);
  }

  Matrix features, targets, anchor, test_features, test_targets;
};

std::map<Cell, Row> sweep_rows(const Job& job, const Dataset& data) {
  return Collector().run(job, data).rows;
}

// Holds every cell to the accuracy that the docs promise.
void expect_svd_accuracy(const Job& job, const Dataset& data) {
  const auto rows = sweep_rows(job, data);
  ASSERT_EQ(rows.size(), cells_of(job).size());
  std::optional<RidgeReference> reference;
  std::pair<Index, Index> reference_size;
  for (const auto& [cell, row] : rows) {
    SCOPED_TRACE(cell_text(cell, job));
    const Posed posed(data, cell);
    if (const std::pair size(cell.samples(), cell.width());
        std::exchange(reference_size, size) != size) {
      reference.emplace(posed.features);
    }
    if (penalty_of(cell) == 0 && !reference.value().is_determined()) continue;
    const Matrix weights = reference.value().weights(posed.targets, posed.anchor, penalty_of(cell));
    const double train = mean_loss(posed.features * weights, posed.targets);
    const double test = mean_loss(posed.test_features * weights, posed.test_targets);
    ASSERT_NEAR(row[kTrainMse], train, 1e-6 * train + 1e-9);
    ASSERT_NEAR(row[kTestMse], test, 1e-6 * test + 1e-9);
    ASSERT_NEAR(row[kWeightNorm], weights.norm(), 1e-6 * weights.norm());
  }
}

enum class Flaw : std::uint8_t {
  kNone,
  kDuplicateRows,
  kConflictingRows,
  kZeroAndRepeatedColumns,
  kScaledBy255,
  kFewInputs
};

Dataset flawed_data(Flaw flaw) {
  Dataset data =
      image_data(flaw == Flaw::kFewInputs ? 2 : 130, 3, flaw == Flaw::kFewInputs ? 1 : 0.3);
  Table& inputs = data.train.inputs;
  if (flaw == Flaw::kDuplicateRows || flaw == Flaw::kConflictingRows) {
    for (Index row = 60; row < inputs.rows; ++row) {
      std::copy_n(&inputs.bytes[row % 60 * inputs.columns], inputs.columns,
                  &inputs.bytes[row * inputs.columns]);
      if (flaw == Flaw::kDuplicateRows) {
        data.train.targets.labels[row] = data.train.targets.labels[row % 60];
      }
    }
  }
  for (Index at = 0; flaw == Flaw::kZeroAndRepeatedColumns && at < std::ssize(inputs.bytes); ++at) {
    if (at % inputs.columns % 7 == 3) inputs.bytes[at] = 0;
    if (at % inputs.columns % 7 == 5) inputs.bytes[at] = inputs.bytes[at - 1];
  }
  if (flaw == Flaw::kScaledBy255) inputs.divisor = data.test.inputs.divisor = 1;
  return data;
}

class RidgeOnFlawedData : public testing::TestWithParam<std::tuple<Flaw, const char*>> {
 public:
  static Job job_over(const std::string& widths, const std::string& penalties,
                      const std::string& radii) {
    const auto [flaw, features] = GetParam();
    const bool too_few = flaw == Flaw::kFewInputs && features == std::string("identity");
    return job_with({{"model.features", features},
                     {"model.leaves", "8"},
                     {"sweep.seed", std::to_string(static_cast<int>(flaw))},
                     {"sweep.width", too_few ? "1..3" : widths},
                     {"sweep.penalty", penalties},
                     {"sweep.radius", radii}});
  }
};

TEST_P(RidgeOnFlawedData, MatchesTheSvdAtScatteredWidths) {
  expect_svd_accuracy(
      job_over("1, 7, 29, 30, 31, 34, 45, 120", "0, 1e-8, 1e-4, 0.1, 1e4", "0, 1, 1e4"),
      flawed_data(std::get<0>(GetParam())));
}

TEST_P(RidgeOnFlawedData, MatchesTheSvdAtEveryWidth) {
  expect_svd_accuracy(job_over("1..100", "0, 1e-8, 0.1", "0, 1e4"),
                      flawed_data(std::get<0>(GetParam())));
}

TEST_P(RidgeOnFlawedData, MatchesTheSvdAtEverySampleCount) {
  const Job job = with_keys(job_over("7, 30, 33", "0, 0.1", "10"),
                            {{"sweep.samples", "1, 8, 30, 31, 70"}, {"sweep.label_noise", "0.2"}});
  expect_svd_accuracy(job, flawed_data(std::get<0>(GetParam())));
}

TEST_P(RidgeOnFlawedData, LeaveOneOutEqualsRefitting) {
  const Job job = with_keys(job_over("4, 11, 12, 13, 40", "0, 1e-4, 1", "0, 3"),
                            {{"sweep.samples", "12"}, {"measure.diagnostics", "true"}});
  const Dataset data = flawed_data(std::get<0>(GetParam()));
  for (const auto& [cell, row] : sweep_rows(job, data)) {
    SCOPED_TRACE(cell_text(cell, job));
    const Posed posed(data, cell);
    double loss = 0;
    for (Index out = 0; out < 12; ++out) {
      Matrix features = posed.features;
      features.row(out).setZero();
      const Matrix weights =
          RidgeReference(features).weights(posed.targets, posed.anchor, penalty_of(cell));
      loss += (posed.features.row(out) * weights - posed.targets.row(out)).squaredNorm() / 12;
    }
    EXPECT_NEAR(row[kLooMse], loss, 1e-6 * loss);
    const Eigen::ArrayXd values = RidgeReference(posed.features).singular_values();
    EXPECT_NEAR(row[kMinSingularValue], values.minCoeff(),
                1e-4 * values.minCoeff() + 1e-13 * values[0]);
    EXPECT_NEAR(row[kMaxSingularValue], values[0], 1e-7 * values[0]);
    if (penalty_of(cell) < 1) continue;
    const double freedom = (values.square() / (values.square() + 1)).sum();
    EXPECT_NEAR(row[kDegreesOfFreedom], freedom, 1e-6);
    EXPECT_NEAR(row[kGcvMse] * std::pow(1 - freedom / 12, 2) / row[kTrainMse], 1, 1e-4);
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, RidgeOnFlawedData,
    testing::Combine(testing::Values(Flaw::kNone, Flaw::kDuplicateRows, Flaw::kConflictingRows,
                                     Flaw::kZeroAndRepeatedColumns, Flaw::kScaledBy255,
                                     Flaw::kFewInputs),
                     testing::Values("relu", "identity", "fourier", "forest")));

TEST(RidgeModel, MatchesTheSvdWithFloatPredictionsAndLabelNoise) {
  on_every_simd_target([] {
    expect_svd_accuracy(job_with({{"sweep.width", "9, 30, 70"},
                                  {"sweep.radius", "0, 100"},
                                  {"sweep.label_noise", "0, 0.3"},
                                  {"model.anchor", "constant"}}),
                        image_data(40, 4, 0.2, 1003));
  });
}

TEST(RidgeModel, WithoutPenaltyTheNormFallsAndTheRadiusIsIdleAtFullRank) {
  const Dataset data = image_data(60, 3, 0.3);
  for (const char* widths : {"1..90", "2..90 by 4"}) {
    const auto rows = sweep_rows(job_with({{"sweep.width", widths},
                                           {"sweep.penalty", "0"},
                                           {"sweep.radius", "0, 1e4"},
                                           {"sweep.seed", "0..4"}}),
                                 data);
    std::map<Index, double> norms;
    for (const auto& [cell, row] : rows) {
      if (cell.width() <= 30) {
        const Row& centred = rows.at(cell.with(kRadius, 0));
        EXPECT_NEAR(row[kTestMse] / centred[kTestMse], 1, 1e-9);
      }
      if (cell.width() < 30 || radius_of(cell) > 0) continue;
      EXPECT_LT(row[kTrainMse], 1e-9);
      EXPECT_LE(row[kWeightNorm],
                norms.try_emplace(cell.seed(), kInfinity).first->second * (1 + 1e-9));
      norms[cell.seed()] = row[kWeightNorm];
    }
  }
}

TEST(RidgeModel, AnOverflowFailsOnlyItsOwnCell) {
  const auto rows = sweep_rows(job_with({{"sweep.width", "50"}, {"sweep.radius", "1, 1e300"}}),
                               image_data(40, 3, 0.3));
  EXPECT_TRUE(rows.begin()->second.ok());
  EXPECT_EQ(rows.rbegin()->second.status, Status::kNotFinite);
}

/// A problem with two outputs and one level of noise, of whose features `held` rows are held.
struct Planted {
  Planted(Matrix given, Index held)
      : all(std::move(given)),
        features(held, all.cols(),
                 [this](Corner corner, View out) {
                   out = all.block(corner.row, corner.column, out.rows(), out.cols());
                 }),
        targets(normal_matrix(all.rows(), 2, 2)),
        anchor(normal_matrix(all.cols(), 2, 3)) {}

  Matrix all;
  TrainingFeatures features;
  Matrix targets;
  Matrix anchor;
  Problem problem{features, targets, anchor, 2};
};

struct KeepingSink final : Sink {
  void add(Family /*family*/) override { FAIL(); }
  void add(std::span<const Solution> solutions) override {
    for (const Solution& one : solutions) weights[{one.width, one.penalty}] = one.weights;
  }
  std::map<std::pair<Index, double>, Matrix> weights;
};

// A near repeat of a column calls for refinement, and a dead one for the SVD.
TEST(RidgePrimal, NeedsNoHeldFeatures) {
  Matrix features = normal_matrix(3300, 30, 1);
  features.col(15) = features.col(3) + 1e-4 * features.col(15);
  features.col(25).setZero();
  const Planted planted(features, 0);
  KeepingSink sink;
  const Routes routes{3300, 30, {}, {{10, {0, 1}}, {20, {0, 1}}, {30, {0, 1}}}, {}};
  solve(planted.problem, {&routes, 1}, sink);
  ASSERT_EQ(sink.weights.size(), 6);
  for (const auto& [key, weights] : sink.weights) {
    const auto [width, penalty] = key;
    const Matrix plain =
        RidgeReference(features.leftCols(width))
            .weights(planted.problem.target_rhs(), planted.problem.anchor_rhs(width), penalty);
    EXPECT_LT((weights - plain).norm(), 1e-7 * plain.norm()) << width << ' ' << penalty;
  }
}

// Large enough for the plan to share factorisations, and with no SVD to fall back on.
TEST(RidgeDual, BandsAndGroupsNeedNoFallback) {
  const Planted planted(normal_matrix(900, 1500, 1).cwiseMax(0), 900);
  const Problem& problem = planted.problem;
  std::vector<Request> requests;
  for (const Index width : {901, 905, 920, 1400, 1410, 1420, 1500}) {
    requests.push_back({width, {0, 1e-8, 1e-3, 0.01, 0.1, 1, 3, 100}});
  }
  const BandPlan plan = plan_band(std::span(requests).subspan(3), {900, 0.5, 0.6}, 4);
  EXPECT_GT(plan.widths, 1);
  EXPECT_LT(plan.groups.size(), 8);
  KeepingSink sink;
  EXPECT_TRUE(solve_dual(problem, requests, sink).empty());
  EXPECT_EQ(sink.weights.size(), 56);
  for (const auto& [key, weights] : sink.weights) {
    const auto [width, penalty] = key;
    const Matrix features = planted.all.leftCols(width);
    const Matrix anchor = problem.anchor_rhs(width);
    Columns kernel = features * features.transpose();
    kernel.diagonal().array() += penalty;
    const Matrix plain = anchor + features.transpose() *
                                      kernel.llt().solve(problem.target_rhs() - features * anchor);
    EXPECT_LT((weights - plain).norm(), 3e-7 * plain.norm()) << width << ' ' << penalty;
  }
}

// With repeated, dead and combined columns and rows, and no SVD to fall back on.
TEST(RidgeDeficient, GivesTheSvdSolutionAtEveryWidthOrLeavesIt) {
  for (Index seed = 0; seed < 6; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    Matrix features = normal_matrix(60, 90, seed);
    for (int flaw = 0; flaw < 6; ++flaw) {
      const auto weight = [&] { return real(random.below(3) - 1); };
      features.col(1 + random.below(89)) =
          (weight() * features.col(random.below(90)) + weight() * features.col(random.below(90)))
              .eval();
      features.row(random.below(60)) =
          (weight() * features.row(random.below(60)) + weight() * features.row(random.below(60)))
              .eval();
    }
    // A column that is nearly a repeat is none, and its widths are for the SVD.
    const bool is_unclear = seed == 5;
    if (is_unclear) features.col(1) = features.col(0) + 1e-11 * normal_matrix(60, 1, 9);
    const Planted planted(features, seed % 2 * 60);
    const Problem& problem = planted.problem;
    std::vector<Request> requests;
    for (Index width = 1; width <= 90; ++width) requests.push_back({width, {0}});
    KeepingSink sink;
    const std::vector<Request> left = solve_deficient(problem, requests, sink);
    EXPECT_EQ(left.size() + sink.weights.size(), 90);
    EXPECT_TRUE(is_unclear ? left.size() > 45 : left.size() < 10) << seed << ' ' << left.size();
    for (const auto& [key, weights] : sink.weights) {
      const Matrix plain = RidgeReference(features.leftCols(key.first))
                               .weights(problem.target_rhs(), problem.anchor_rhs(key.first), 0);
      EXPECT_LT((weights - plain).norm(), 1e-8 * plain.norm()) << seed << ' ' << key.first;
    }
  }
}

TEST(RidgeDual, ABandPaysOnlyForItsOwnPenalties) {
  const std::vector<Request> ragged{{3010, {1e-8}}, {4400, {1e-8, 1e-3, 1, 100, 1e4}}};
  const BandPlan plan = plan_band(ragged, {3000}, 20);
  EXPECT_EQ(plan.widths, 1);
  EXPECT_EQ(plan.cost, plan_band(std::span(ragged).first(1), {3000}, 20).cost);
}

TEST(RidgeRoutes, OnlyALargePenaltyStaysPrimalPastTheThreshold) {
  const Job job = job_with(
      {{"sweep.samples", "1000"}, {"sweep.width", "1000, 1100, 2000"}, {"sweep.penalty", "0, 1"}});
  const Routes routes = routes_of(cells_of(job), {100, 5, 1, true, false, 2, 2}).at(0);
  EXPECT_THAT(widths_with(routes.primal, 0), testing::ElementsAre(1000));
  EXPECT_THAT(widths_with(routes.primal, 1), testing::ElementsAre(1000, 1100));
  EXPECT_THAT(widths_with(routes.dual, 0), testing::ElementsAre(1100, 2000));
}

TEST(RidgeMeasures, LongDiagnosticsComeInRoundsThatKeepNarrowWidthsTogether) {
  const Job job = job_with({{"sweep.samples", "20000"},
                            {"sweep.width", "18000..23000 by 1000"},
                            {"measure.diagnostics", "true"}});
  const std::vector<Cell> cells = cells_of(job);
  std::vector<std::size_t> sizes;
  for (const auto round : rounds_of(job, cells)) sizes.push_back(round.size());
  EXPECT_THAT(sizes, testing::ElementsAre(2, 1, 1, 1, 1));
}

// Most of each solution lies where the kernel is singular, and cancels in the weights.
TEST(RidgeLanczos, HoldsTheWeightsToItsToleranceOrSaysThatItDidNot) {
  Eigen::ArrayXd values = Eigen::ArrayXd::LinSpaced(200, 0.01, 60);
  values.head(5).setZero();
  Matrix rhs = normal_matrix(200, 3 + kProbes, 1);
  rhs.col(1).setZero();
  const auto solve_with = [&](double penalty, const Matrix& x) -> Matrix {
    return (values + penalty).inverse().matrix().asDiagonal() * x;
  };
  const Matrix solved = solve_with(1e-3, rhs);
  const ShiftedSolution known{1e-3, kLanczosTolerance, [&](View x) { x = solve_with(1e-3, x); },
                              rhs, solved};
  const std::vector<double> penalties{1e-4, 1e-3, 0.1};
  const auto solutions = solve_shifted(known, penalties, 200);
  for (std::size_t i = 0; i < penalties.size(); ++i) {
    const Matrix exact = solve_with(penalties[i], rhs).leftCols(3);
    const Matrix error = solutions[i].value().leftCols(3) - exact;
    EXPECT_LT(error.norm(), kLanczosTolerance * exact.norm());
    const Eigen::VectorXd roots = values.sqrt();
    EXPECT_LT((roots.asDiagonal() * error).norm(),
              kLanczosTolerance * (roots.asDiagonal() * exact).norm());
  }
  EXPECT_FALSE(solve_shifted(known, penalties, 2)[2]);
}

}  // namespace
}  // namespace ddsweep::linear::ridge
