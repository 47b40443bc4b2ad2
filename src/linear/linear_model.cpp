#include "ddsweep/linear/linear_model.hpp"

#include <cblas.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/linear/scorer.hpp"
#include "ddsweep/model/softmax.hpp"

namespace ddsweep::linear {
namespace {

struct KeepWeights final : Sink {
  void add(std::span<const Solution> solutions) override {
    for (const Solution& solution : solutions) weights = solution.weights;
  }
  void add(Family /*family*/) override {}  // one width is never incremental
  Matrix weights;
};

}  // namespace

/// A cell solved alone, for its weights.
struct LinearModel::OneCell {
  OneCell(const LinearModel& model, const Sweep& sweep, const Cell& cell, Index held)
      : data(sweep.data.of(cell)),
        test(TestSet::of(*data)),
        setup(*data, test, {&cell, 1}, held),
        is_softmax(model.method_.is_softmax) {
    KeepWeights kept;
    model.solve(sweep, setup, {&cell, 1}, kept);
    weights = setup.of_cell(cell, kept.weights);
  }

  [[nodiscard]] std::vector<double> predict(const Table& table) const {
    constexpr Index kRows = 4 * kChunkRows;
    const Inputs inputs(table, test.inputs.prefers_sparse());
    std::vector<double> values(table.rows * weights.cols());
    Eigen::Map<Matrix> outputs(values.data(), table.rows, weights.cols());
    for (Index row = 0; row < table.rows; row += kRows) {
      Matrix features(std::min(kRows, table.rows - row), weights.rows());
      setup.map->fill(inputs, {row, 0}, features);
      outputs.middleRows(row, features.rows()) = times(features, weights);
    }
    for (Index row = 0; row < table.rows && is_softmax; ++row) {
      to_probabilities(std::span(outputs.row(row).data(), outputs.cols()), 0);
    }
    for (Index k = 0; k < weights.cols(); ++k) {
      outputs.col(k).array() += data->target_scale.centre(k);
    }
    return values;
  }

  /// Of two classes, the first has no output of its own.
  [[nodiscard]] Matrix shown(const Matrix& all) const {
    return all.rightCols(is_softmax && all.cols() == 2 ? 1 : all.cols());
  }

  std::shared_ptr<const SharedData> data;
  const TestSet& test;
  Setup setup;
  bool is_softmax;
  Matrix weights;
};

std::vector<Request> LinearModel::requests_for(std::span<const Cell> cells) const {
  std::vector<Request> requests;
  for (const Cell& cell : cells) add_request(requests, cell.width(), method_.penalty_of(cell));
  return requests;
}

void LinearModel::check(const Sweep& sweep, const Cell& cell) const {
  const Shape shape = sweep.data.shape(cell);
  check_features(feature_settings(cell), shape, sweep.data.first());
  if (const auto last = widest(cell, shape); last && cell.width() > *last) {
    refuse("sweep.width reaches {}, but {} features of this data end at width {}",
           cell[kWidth].text(), cell[kFeatures].text(), *last);
  }
}

void LinearModel::run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const {
  const double began = steady_seconds();
  const auto data = sweep.data.of(cells.front());
  std::optional<Setup> setup;
  std::optional<Scorer> scorer;
  interruptible(
      [&] { return reporter.stopping(); },
      [&] {
        setup.emplace(*data, TestSet::of(*data), cells, held_rows(sweep, cells, reporter.memory()));
        scorer.emplace(sweep, *setup, *data, Scorer::Options{cells, began, method_}, reporter);
        solve_and_measure(sweep, *setup, cells, *scorer);
      });
  if (scorer) scorer->flush();
}

Fitted LinearModel::fit(const Sweep& sweep, const Cell& cell) const {
  const bool has_room = has_room_for(estimate(sweep, {&cell, 1}).bytes);
  const auto solved = std::make_shared<OneCell>(
      *this, sweep, cell, held_rows(sweep, {&cell, 1}, has_room ? Memory::kAmple : Memory::kShort));
  Fitted fitted{{}, [solved](const Table& inputs) { return solved->predict(inputs); }};
  fitted.weights.add("weights", solved->shown(solved->weights));
  return fitted;
}

Arrays LinearModel::dump(const Sweep& sweep, const Cell& cell) const {
  // The training features are held, and then copied.
  const double width = real(cell.is_infinite() ? cell.samples() : cell.width());
  const double bytes =
      sizeof(double) * width * real(2 * cell.samples() + sweep.data.first().test.size());
  if (!has_room_for(bytes)) {
    refuse(
        "the features of this cell take {}, which is more than is free; --weights leaves them out",
        bytes_text(bytes));
  }
  const OneCell solved(*this, sweep, cell, cell.samples());
  const Setup& setup = solved.setup;
  const Index tests = solved.data->test.size();
  Arrays dump;
  dump.add("train_features", setup.problem.features());
  dump.add("train_targets", setup.problem.targets);
  setup.map->fill(
      solved.test.inputs, {},
      Eigen::Map<Matrix>(dump.add_zeros("test_features", tests, setup.width), tests, setup.width));
  dump.add("test_targets", solved.test.answers.targets());
  dump.add("anchor", solved.shown(setup.of_cell(cell, setup.problem.anchor_rhs(setup.width))));
  dump.add("weights", solved.shown(solved.weights));
  return dump;
}

// OpenBLAS has two buffers for each thread that it was built for, and before 0.3.25 mishandles
// more callers. It maps one for each caller, and tries for ever if it cannot.
ThreadLimits LinearModel::thread_limits() const {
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

std::optional<double> LinearModel::seconds_per_cost(const Sweep& /*sweep*/) const {
  constexpr Index kSize = 500;
  const Matrix factor = Matrix::Ones(kSize, kSize);
  Matrix product = factor;
  return least_seconds([&] { product.noalias() += factor * factor; }) / (2 * std::pow(kSize, 3));
}

}  // namespace ddsweep::linear
