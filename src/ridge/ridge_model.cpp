#include "ddsweep/ridge/ridge_model.hpp"

#include <cblas.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ridge/measures/measures.hpp"
#include "ridge/scorer.hpp"
#include "ridge/solvers/solvers.hpp"
#include "ridge/task_cost.hpp"

namespace ddsweep::ridge {
namespace {

struct KeepWeights final : Sink {
  void add(const Solution& solution) override { weights = solution.weights; }
  void add(Family /*family*/) override {}  // one width is never incremental
  Matrix weights;
};

const TestSet& test_set_of(const SharedData& data) { return data.derived<TestSet>({}, data); }

// From the job's first data set, so that planning generates no other.
TaskSize size_of(const Sweep& sweep, std::span<const Cell> cells) {
  const SharedData& data = sweep.data.first();
  const FeatureTraits traits = feature_traits(cells.front()[kFeatures].text());
  const auto [inputs, outputs, layout] = sweep.data.shape(cells.front());
  const Index blocks = std::ssize(noise_levels_of(cells)) + (any_radius(cells) ? 1 : 0);
  return {data.test.size(),
          inputs,
          test_set_of(data).density,
          traits.projects,
          FloatError::is_tried(data.test.size(), inputs, traits),
          outputs,
          blocks * outputs,
          data.test.inputs.bytes.empty() ? 8.0 : 1.0,
          traits.reads_table};
}

Index held_rows(const Sweep& sweep, std::span<const Routes> routes) {
  return sweep.job.is_on(kMeasureDiagnostics) ? routes.back().samples
                                              : rows_to_hold(routes, sweep.widest());
}

/// A cell solved alone, for its weights.
struct OneCell {
  OneCell(const Sweep& sweep, const Cell& cell, Index held)
      : data(sweep.data.of(cell)), test(test_set_of(*data)), setup(*data, test, {&cell, 1}, held) {
    KeepWeights kept;
    solve(setup.problem, routes_of({&cell, 1}, size_of(sweep, {&cell, 1})), kept);
    weights = setup.of_cell(cell, kept.weights);
  }

  [[nodiscard]] std::vector<double> predict(const Table& table) const {
    const Inputs inputs(table, test.inputs.prefers_sparse());
    std::vector<double> values(table.rows * weights.cols());
    Eigen::Map<Matrix> outputs(values.data(), table.rows, weights.cols());
    for (Index row = 0; row < table.rows; row += kChunkRows) {
      Matrix features(std::min(kChunkRows, table.rows - row), weights.rows());
      setup.map->fill(inputs, {row, 0}, features);
      outputs.middleRows(row, features.rows()).noalias() = features * weights;
    }
    for (Index k = 0; k < weights.cols(); ++k) {
      outputs.col(k).array() += data->target_scale.centre(k);
    }
    return values;
  }

  std::shared_ptr<const SharedData> data;
  const TestSet& test;
  Setup setup;
  Matrix weights;
};

class RidgeModel final : public Model {
 public:
  [[nodiscard]] std::vector<Parameter> parameters() const override { return own_parameters(); }
  [[nodiscard]] std::vector<Column> columns(const Job& job) const override {
    return own_columns(job);
  }

  [[nodiscard]] Index parameter_count(const Cell& cell, Shape shape) const override {
    return cell.width() * shape.outputs;
  }

  [[nodiscard]] std::optional<Index> widest(const Cell& setting, Shape shape) const override {
    return last_width(feature_settings(setting), shape);
  }

  void check(const Sweep& sweep, const Cell& cell) const override {
    if (const auto last = widest(cell, sweep.data.shape(cell)); last && cell.width() > *last) {
      refuse("sweep.width reaches {}, but {} features of this data end at width {}", cell.width(),
             cell[kFeatures].text(), *last);
    }
    check_measures(sweep, cell);
  }

  // The cells of a seed share their features, unless those are made from the training examples.
  // Measures share nothing between numbers of samples, and outweigh the rest.
  [[nodiscard]] Sharing sharing(const Sweep& sweep, const Cell& cell) const override {
    Sharing shared{{kWidth, kPenalty, kRadius, kLabelNoise}, {kSamples, kWidth}};
    if (!feature_traits(cell[kFeatures].text()).reads_training_set && !has_measures(sweep.job)) {
      shared.axes.push_back(kSamples);
    }
    return shared;
  }

  [[nodiscard]] Estimate estimate(const Sweep& sweep, std::span<const Cell> cells) const override {
    const TaskSize size = size_of(sweep, cells);
    const std::vector<Routes> routes = routes_of(cells, size);
    const Estimate solving = cost::task(size, routes, held_rows(sweep, routes), std::ssize(cells));
    const Estimate measuring = estimate_measures(sweep, cells);
    return {solving.cost + measuring.cost, solving.bytes + measuring.bytes};
  }

  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override {
    const double began = steady_seconds();
    const auto data = sweep.data.of(cells.front());
    const TestSet& test = test_set_of(*data);
    const TaskSize size = size_of(sweep, cells);
    const Setup setup(*data, test, cells, held_rows(sweep, routes_of(cells, size)));
    Scorer scorer(sweep, setup, test, {cells, size.may_use_float, began}, reporter);
    Measurer measurer(sweep, setup, test);
    for (const std::span<const Cell> round : rounds_of(sweep.job, cells)) {
      scorer.set_measures(measurer.measure(round, [&] { return reporter.stopping(); }));
      solve(setup.problem, routes_of(round, size), scorer);
      scorer.flush();
    }
  }

  [[nodiscard]] Fitted fit(const Sweep& sweep, const Cell& cell) const override {
    const auto solved = std::make_shared<OneCell>(
        sweep, cell, held_rows(sweep, routes_of({&cell, 1}, size_of(sweep, {&cell, 1}))));
    Fitted fitted{{}, [solved](const Table& inputs) { return solved->predict(inputs); }};
    fitted.weights.add("weights", solved->weights);
    return fitted;
  }

  [[nodiscard]] Arrays dump(const Sweep& sweep, const Cell& cell) const override {
    const OneCell solved(sweep, cell, cell.samples());
    const auto& [data, test, setup, weights] = solved;
    const Problem& problem = setup.problem;

    Arrays dump;
    dump.add("train_features", problem.features());
    dump.add("train_targets", problem.targets);
    const Index tests = data->test.size();
    setup.map->fill(test.inputs, {},
                    Eigen::Map<Matrix>(dump.add_zeros("test_features", tests, cell.width()), tests,
                                       cell.width()));
    dump.add("test_targets", test.answers.targets());
    dump.add("anchor", setup.of_cell(cell, problem.anchor_rhs(cell.width())));
    dump.add("weights", weights);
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

  [[nodiscard]] std::optional<double> seconds_per_cost(const Sweep& /*sweep*/) const override {
    constexpr Index kSize = 500;
    const Matrix factor = Matrix::Ones(kSize, kSize);
    Matrix product = factor;
    return least_seconds([&] { product.noalias() += factor * factor; }) / (2 * std::pow(kSize, 3));
  }
};

}  // namespace
}  // namespace ddsweep::ridge

std::shared_ptr<const ddsweep::Model> ddsweep::make_ridge_model() {
  return std::make_shared<ridge::RidgeModel>();
}
