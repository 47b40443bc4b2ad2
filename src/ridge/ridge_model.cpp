#include "ddsweep/ridge/ridge_model.hpp"

#include "ddsweep/core/environment.hpp"
#include "ridge/cost.hpp"
#include "ridge/scorer.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {
namespace {

struct KeepWeights final : Sink {
  void add(const Solution& solution) override { weights = solution.weights; }
  Matrix weights;
};

class RidgeModel final : public Model {
 public:
  RidgeModel(const Job& job, const Dataset& data)
      : Model(ModelKind::kRidge, data.shape()),
        settings_(job.model),
        data_(data),
        test_(data),
        density_(test_.inputs.prefers_sparse() ? pair_density(data.test.inputs) : 1) {
    check_feature_map(job);
  }

  // Widths, penalties, radii and label noise all share the features and their factorisations.
  [[nodiscard]] Cell task_key(const Cell& cell) const override {
    return Cell{}.with(Axis::kSamples, cell[Axis::kSamples]).with(Axis::kSeed, cell[Axis::kSeed]);
  }

  [[nodiscard]] Estimate estimate(std::span<const Cell> cells) const override {
    const auto [inputs, outputs] = data_.shape();
    const Index blocks = std::ssize(noise_levels_of(cells)) + (any_radius(cells) ? 1 : 0);
    return cost::task({cells.front().samples(), data_.test.size(), inputs, density_, outputs,
                       blocks * outputs, std::ssize(cells)},
                      requests_of(cells));
  }

  void run(std::span<const Cell> cells, Reporter& reporter) const override {
    const double began = steady_seconds();
    const Setup setup(settings_, data_, test_, cells);
    Scorer scorer(*this, setup, test_, cells, reporter, began);
    solve(setup.problem, requests_of(cells), scorer);
  }

  [[nodiscard]] Arrays dump(const Cell& cell) const override {
    const Setup setup(settings_, data_, test_, {&cell, 1});
    const Problem& problem = setup.problem;
    KeepWeights kept;
    solve(problem, requests_of({&cell, 1}), kept);
    const auto at_radius = [&](const Matrix& sides) -> Matrix {
      return sides.leftCols(problem.outputs) + cell.radius() * sides.rightCols(problem.outputs);
    };
    Matrix test_features = large_matrix(data_.test.size(), cell.width());
    setup.map->fill(test_.inputs, {}, test_features);

    Arrays dump;
    dump.add("train_features", problem.features);
    dump.add("train_targets", problem.targets);
    dump.add("test_features", test_features);
    dump.add("test_targets", test_.answers.targets());
    dump.add("anchor", at_radius(problem.anchor_sides(cell.width())));
    dump.add("weights", at_radius(kept.weights));
    return dump;
  }

  [[nodiscard]] double seconds_per_cost() const override {
    constexpr Index kSize = 500;
    const Matrix factor = Matrix::Ones(kSize, kSize);
    Matrix product = factor;
    return least_seconds([&] { product.noalias() += factor * factor; }) / (2 * std::pow(kSize, 3));
  }

 private:
  const ModelSettings& settings_;
  const Dataset& data_;
  TestSet test_;
  double density_;
};

}  // namespace
}  // namespace ddsweep::ridge

std::unique_ptr<ddsweep::Model> ddsweep::make_ridge_model(const Job& job, const Dataset& data) {
  return std::make_unique<ridge::RidgeModel>(job, data);
}
