#include "ddsweep/ridge/ridge_model.hpp"

#include "ddsweep/core/environment.hpp"
#include "ridge/cost.hpp"
#include "ridge/measures.hpp"
#include "ridge/scorer.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {
namespace {

struct KeepWeights final : Sink {
  void add(const Solution& solution) override { weights = solution.weights; }
  void add(Family /*family*/) override {}  // one width is never crowded
  Matrix weights;
};

class RidgeModel final : public Model {
 public:
  RidgeModel(const Job& job, const Dataset& data)
      : Model(ModelKind::kRidge, data.shape(), Measures::columns(job.measure)),
        settings_(job.model),
        kept_examples_(job.measure.predictions),
        measures_(job, data),
        data_(data),
        test_(data),
        density_(test_.inputs.prefers_sparse() ? pair_density(data.test.inputs) : 1) {
    check_feature_map(job, data.shape());
  }

  // Widths, penalties, radii and label noise all share the features and their factorisations.
  [[nodiscard]] Cell task_key(const Cell& cell) const override {
    return Cell{}.with(Axis::kSamples, cell[Axis::kSamples]).with(Axis::kSeed, cell[Axis::kSeed]);
  }

  [[nodiscard]] Estimate estimate(std::span<const Cell> cells) const override {
    const auto [inputs, outputs] = data_.shape();
    const Index blocks = std::ssize(noise_levels_of(cells)) + (any_radius(cells) ? 1 : 0);
    const Index samples = cells.front().samples();
    const std::vector<Request> requests = requests_of(cells);
    const bool projects = settings_.features != "identity" && settings_.features != "forest";
    const Estimate solving = cost::task({samples, data_.test.size(), inputs, density_, projects,
                                         outputs, blocks * outputs, std::ssize(cells)},
                                        requests);
    const Estimate measuring = measures_.estimate(samples, requests);
    return {solving.cost + measuring.cost, solving.bytes + measuring.bytes};
  }

  void run(std::span<const Cell> cells, Reporter& reporter) const override {
    const double began = steady_seconds();
    const Setup setup(settings_, data_, test_, cells);
    auto measures = measures_.measure(setup, test_, cells, [&] { return reporter.stopping(); });
    Scorer scorer(*this, setup, test_, {cells, std::move(measures), kept_examples_, began},
                  reporter);
    solve(setup.problem, requests_of(cells), scorer);
  }

  [[nodiscard]] Arrays dump(const Cell& cell) const override {
    const Setup setup(settings_, data_, test_, {&cell, 1});
    const Problem& problem = setup.problem;
    KeepWeights kept;
    solve(problem, requests_of({&cell, 1}), kept);

    Matrix test_features = large_matrix(data_.test.size(), cell.width());
    setup.map->fill(test_.inputs, {}, test_features);

    Arrays dump;
    dump.add("train_features", problem.features);
    dump.add("train_targets", problem.targets);
    dump.add("test_features", test_features);
    dump.add("test_targets", test_.answers.targets());
    dump.add("anchor", setup.of_cell(cell, problem.anchor_sides(cell.width())));
    dump.add("weights", setup.of_cell(cell, kept.weights));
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
  Index kept_examples_;
  Measures measures_;
  const Dataset& data_;
  TestSet test_;
  double density_;
};

}  // namespace
}  // namespace ddsweep::ridge

std::unique_ptr<ddsweep::Model> ddsweep::make_ridge_model(const Job& job, const Dataset& data) {
  return std::make_unique<ridge::RidgeModel>(job, data);
}
