#include "ridge/scorer.hpp"

#include <algorithm>
#include <utility>

#include "ddsweep/core/environment.hpp"

namespace ddsweep::ridge {
namespace {

constexpr Index kPendingColumns = 16384;
constexpr double kPendingSeconds = 30;  // what a kill may cost
constexpr double kSolvingShare = 0.7;

}  // namespace

Scorer::Scorer(const Model& model, const Setup& setup, const TestSet& test,
               std::span<const Cell> cells, Reporter& reporter, double began)
    : model_(model),
      setup_(setup),
      test_(test),
      cells_(cells),
      reporter_(reporter),
      float_check_(setup, test),
      last_flush_(began) {
  for (const Cell& cell : cells) total_width_ += real(cell.width());
}

void Scorer::add(const Solution& solution) {
  const auto found = std::ranges::equal_range(
      cells_, std::pair(solution.width, solution.penalty), {},
      [](const Cell& cell) { return std::pair(cell.width(), cell.penalty()); });
  const std::size_t id = pending_.size();
  Pending& pending = pending_.emplace_back(Pending{{found.begin(), found.end()}, {}});

  const Index outputs = setup_.problem.outputs;
  Columns weights = solution.weights;
  for (const Cell& cell : pending.cells) {
    pending.scores.emplace_back().weight_norm =
        (weights.middleCols(setup_.fit_column(cell), outputs) +
         cell.radius() * weights.middleCols(setup_.pull_column(), outputs))
            .norm();
  }
  if (solution.train_outputs) {
    tally<double>(Split::kTrain, id, 0, Columns(*solution.train_outputs));
  } else {
    train_.add(id, weights);
  }
  if (ColumnsOf<float> rounded = weights.cast<float>();
      float_check_.allows(solution.weights, rounded, pending.cells)) {
    float_test_.add(id, std::move(rounded));
  } else {
    exact_test_.add(id, std::move(weights));
  }
  advance(pending, kSolvingShare);

  if (train_.bytes() + exact_test_.bytes() + float_test_.bytes() > kPendingBytes ||
      exact_test_.columns() + float_test_.columns() > kPendingColumns ||
      steady_seconds() - last_flush_ > kPendingSeconds) {
    flush();
  }
}

void Scorer::flush() {
  const Matrix& features = setup_.problem.features;
  train_.run(
      features.rows(),
      [&](Corner corner, const View& scratch) -> ConstView {
        return features.block(corner.row, corner.column, scratch.rows(), scratch.cols());
      },
      std::bind_front(&Scorer::tally<double>, this, Split::kTrain));
  predict_test(float_test_);
  predict_test(exact_test_);

  Index cell_count = 0;
  for (const Pending& pending : pending_) cell_count += std::ssize(pending.cells);
  const double now = steady_seconds();
  const double seconds = now - std::exchange(last_flush_, now);
  for (const Pending& pending : std::exchange(pending_, {})) {
    for (std::size_t i = 0; i < pending.cells.size(); ++i) {
      reporter_.emit(row_of(pending.cells[i], pending.scores[i], seconds / real(cell_count)));
    }
    advance(pending, 1 - kSolvingShare);
  }
}

template <typename T>
void Scorer::predict_test(Predictor<T>& predictor) {
  predictor.run(
      test_.inputs.rows(),
      [&](Corner corner, ViewOf<T> scratch) -> ConstViewOf<T> {
        fill_block<T>(*setup_.map, test_.inputs, corner, scratch);
        return scratch;
      },
      std::bind_front(&Scorer::tally<T>, this, Split::kTest));
}

template <typename T>
void Scorer::tally(Split split, std::size_t id, Index first_row, Eigen::Ref<const ColumnsOf<T>> outputs) {
  Pending& pending = pending_[id];
  for (std::size_t i = 0; i < pending.cells.size(); ++i) {
    const Cell& cell = pending.cells[i];
    const bool is_test = split == Split::kTest;
    const Answers& answers = is_test ? test_.answers : setup_.answers[setup_.level_of(cell)];
    add_errors(Outputs<T>{outputs.col(setup_.fit_column(cell)).data(),
                          outputs.col(setup_.pull_column()).data(), cell.radius(),
                          outputs.outerStride()},
               answers.truth(first_row, outputs.rows()),
               is_test ? pending.scores[i].test : pending.scores[i].train);
  }
}

Row Scorer::row_of(const Cell& cell, const Score& score, double seconds) const {
  Row row = model_.blank_row(cell);
  const double samples = real(cell.samples());
  const double tests = real(test_.inputs.rows());
  row.values[kTrainMse] = score.train.squared_error / samples;
  row.values[kTestMse] = score.test.squared_error / tests;
  if (test_.answers.are_classes()) {
    row.values[kTrainError] = score.train.misclassified / samples;
    row.values[kTestError] = score.test.misclassified / tests;
  }
  row.values[kWeightNorm] = score.weight_norm;
  row.values[kSeconds] = seconds;
  row.require_finite("the loss or the weight norm overflows; lower the radius or scale the data");
  return row;
}

void Scorer::advance(const Pending& pending, double share) {
  done_width_ += share * real(pending.cells.front().width() * std::ssize(pending.cells));
  reporter_.progress(done_width_ / total_width_);
}

}  // namespace ddsweep::ridge
