#include "ddsweep/ridge/ridge_model.hpp"

#include <cblas.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/text.hpp"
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
        job_(job),
        traits_(checked_feature_traits(job, data.shape())),
        measures_(job, data),
        data_(data),
        test_(data),
        density_(test_.inputs.density()) {}

  // The cells of a seed share their features, unless those are made from the training examples.
  // Measures share nothing between numbers of samples, and outweigh the rest.
  [[nodiscard]] Cell task_key(const Cell& cell) const override {
    const bool apart = traits_.reads_training_set || measures_.any();
    return Cell{}
        .with(Axis::kSamples, apart ? cell[Axis::kSamples] : 0)
        .with(Axis::kSeed, cell[Axis::kSeed]);
  }

  [[nodiscard]] Estimate estimate(std::span<const Cell> cells) const override {
    const TaskSize size = size_of(cells);
    const std::vector<Routes> routes = routes_of(cells, size);
    const Estimate solving = cost::task(size, routes, held_rows(routes), std::ssize(cells));
    const Estimate measuring = measures_.estimate(cells);
    return {solving.cost + measuring.cost, solving.bytes + measuring.bytes};
  }

  void run(std::span<const Cell> cells, Reporter& reporter) const override {
    const double began = steady_seconds();
    const TaskSize size = size_of(cells);
    const Setup setup(job_.model, data_, test_, cells, held_rows(routes_of(cells, size)));
    Scorer scorer(*this, setup, test_,
                  {cells, job_.measure.predictions, job_.measure.solver, size.may_use_float, began},
                  reporter);
    Measures::Run measuring(measures_, setup, test_);
    for (const std::span<const Cell> round : measures_.rounds(cells)) {
      scorer.set_measures(measuring.measure(round, [&] { return reporter.stopping(); }));
      solve(setup.problem, routes_of(round, size), scorer);
      scorer.flush();
    }
  }

  [[nodiscard]] Arrays dump(const Cell& cell) const override {
    const std::span cells(&cell, 1);
    const Setup setup(job_.model, data_, test_, cells, cell.samples());
    const Problem& problem = setup.problem;
    KeepWeights kept;
    solve(problem, routes_of(cells, size_of(cells)), kept);

    Arrays dump;
    dump.add("train_features", problem.features());
    dump.add("train_targets", problem.targets);
    const Index tests = data_.test.size();
    setup.map->fill(test_.inputs, {},
                    Eigen::Map<Matrix>(dump.add_zeros("test_features", tests, cell.width()), tests,
                                       cell.width()));
    dump.add("test_targets", test_.answers.targets());
    dump.add("anchor", setup.of_cell(cell, problem.anchor_sides(cell.width())));
    dump.add("weights", setup.of_cell(cell, kept.weights));
    return dump;
  }

  // OpenBLAS has two buffers for each thread that it was built for, and before 0.3.25 mishandles
  // more callers. It maps one for each caller, and tries for ever if it cannot.
  [[nodiscard]] ThreadLimits thread_limits() const override {
    constexpr double kLeastBuffers = 50;
    constexpr double kBufferBytes = 0x1p27 + 0x1p20;
    double buffers = kLeastBuffers;
    for (const std::string_view word : split(openblas_get_config(), ' ')) {
      if (word.starts_with("MAX_THREADS=")) {
        buffers = std::max(buffers, 2 * to_number(split(word, '=').back()).value_or(0));
      }
    }
    return {"this build of OpenBLAS", std::lround(buffers), kBufferBytes};
  }

  [[nodiscard]] double seconds_per_cost() const override {
    constexpr Index kSize = 500;
    const Matrix factor = Matrix::Ones(kSize, kSize);
    Matrix product = factor;
    return least_seconds([&] { product.noalias() += factor * factor; }) / (2 * std::pow(kSize, 3));
  }

 private:
  [[nodiscard]] TaskSize size_of(std::span<const Cell> cells) const {
    const auto [inputs, outputs] = data_.shape();
    const Index blocks = std::ssize(noise_levels_of(cells)) + (any_radius(cells) ? 1 : 0);
    return {data_.test.size(),
            inputs,
            density_,
            traits_.projects,
            FloatError::is_tried(test_, traits_),
            outputs,
            blocks * outputs,
            data_.test.inputs.bytes.empty() ? 8.0 : 1.0,
            traits_.reads_table};
  }

  [[nodiscard]] Index held_rows(std::span<const Routes> routes) const {
    return job_.measure.diagnostics
               ? routes.back().samples
               : rows_to_hold(routes, std::lround(job_.sweep[Axis::kWidth].back()));
  }

  const Job& job_;
  FeatureTraits traits_;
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
