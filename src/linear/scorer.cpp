#include "ddsweep/linear/scorer.hpp"

#include <algorithm>
#include <utility>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/data/sample.hpp"
#include "ddsweep/linear/task_size.hpp"
#include "ddsweep/model/softmax.hpp"

namespace ddsweep::linear {
namespace {

constexpr double kPendingSeconds = 30;  // what a kill may cost
constexpr double kSolvingShare = 0.7;

// What a cell adds to the work of a task, for its progress.
double weight_of(const Cell& cell) {
  return real(cell.is_infinite() ? cell.samples() : cell.width());
}

// Adds the errors of some examples' logits, and returns their probabilities.
Matrix add_softmax_errors(Matrix logits, std::span<const std::int32_t> classes, ErrorSums& errors) {
  for (Index row = 0; row < logits.rows(); ++row) {
    const std::span own(logits.row(row).data(), logits.cols());
    errors.misclassified += is_misclassified(own, classes[row]) ? 1 : 0;
    errors.cross_entropy += to_probabilities(own, classes[row]);
    errors.squared_error +=
        (logits.row(row) - Eigen::RowVectorXd::Unit(logits.cols(), classes[row])).squaredNorm();
  }
  return logits;
}

/// Builds the features of one tile of examples after another. A large set is converted a tile at a
/// time, so that no rank holds a copy of it.
class TileFeatures {
 public:
  TileFeatures(const FeatureMap& map, const Inputs& inputs) : map_(map), inputs_(inputs) {}

  template <typename T>
  ConstViewOf<T> fill(Corner corner, ViewOf<T> out) {
    if (!inputs_.table().is_large()) {
      fill_block<T>(map_, inputs_, corner, out);
      return out;
    }
    if (corner.column == 0) {
      tile_ = inputs_.table().slice(corner.row, out.rows());
      tile_inputs_.emplace(tile_, inputs_.prefers_sparse());
    }
    fill_block<T>(map_, *tile_inputs_, {0, corner.column}, out);
    return out;
  }

 private:
  const FeatureMap& map_;
  const Inputs& inputs_;
  Table tile_;
  std::optional<Inputs> tile_inputs_;
};

}  // namespace

Scorer::Validation::Validation(const Dataset& data, const Setup& setup, Index seed, Index count)
    : examples(draw_validation(data, seed, count)),
      inputs(examples.inputs, setup.inputs.prefers_sparse()) {
  for (const double level : setup.noise_levels) {
    answers.emplace_back(data.target_scale.centred(with_label_noise(examples.targets, seed, level,
                                                                    Purpose::kNoisyValidation)),
                         count);
  }
}

Scorer::Scorer(const Sweep& sweep, const Setup& setup, const SharedData& data, Options options,
               Reporter& reporter)
    : sweep_(sweep),
      setup_(setup),
      test_(TestSet::of(data)),
      method_(options.method),
      validation_(data, setup, options.cells[0].seed(), sweep.job[kValidation].whole()),
      kept_examples_(sweep.job[kPredictions].whole()),
      names_solver_(sweep.job.is_on(kMeasureSolver)),
      reporter_(reporter),
      float_forecast_(setup, test_, size_of(sweep, options.cells, method_).may_use_float),
      last_flush_(options.began) {
  for (const Cell& cell : options.cells) {
    total_width_ += weight_of(cell);
    cells_[cell.samples()].push_back(cell);
  }
}

std::size_t Scorer::open(Index samples, Index width, double penalty, Solver solver) {
  if (samples != train_samples_) predict_train();
  train_samples_ = samples;
  const auto cells = cells_at(cells_.at(samples), width, penalty, method_);
  advance(pending_.emplace_back(Pending{cells, solver}), kSolvingShare);
  return pending_.size() - 1;
}

void Scorer::set_norms(std::size_t id, const Columns& weights) {
  Pending& pending = pending_[id];
  for (std::size_t i = 0; i < pending.cells.size(); ++i) {
    const Cell& cell = pending.cells[i];
    // Infinitely many features share the work, and only a bias can keep a weight.
    const Index rows = cell.is_infinite() ? weights.rows() - cell.samples() : weights.rows();
    pending.weight_norms[i] = setup_.of_cell(cell, weights).topRows(rows).norm();
  }
}

// A stop must not find a solution half recorded.
void Scorer::add(std::span<const Solution> solutions) {
  uninterrupted([&] {
    const std::size_t first = pending_.size();
    for (const Solution& one : solutions) open(one.samples, one.width, one.penalty, one.solver);
    // A copy of the weights for each of the three passes that may want them.
    struct Copies {
      Columns train;
      Columns validation;
      Columns test;
      bool in_float = false;
    };
    std::vector<Copies> all(solutions.size());
    parallel_for(std::ssize(solutions), [&](Index i) {
      const Solution& solution = solutions[i];
      const std::size_t id = first + i;
      Copies& copies = all[i];
      set_norms(id, copies.test = solution.weights);
      copies.in_float = float_forecast_.is_promising(solution.weights, pending_[id].cells);
      if (validation_.examples.size() > 0) copies.validation = copies.test;
      if (solution.train_outputs) {
        add_outputs<double>(Split::kTrain, id, 0, Columns(*solution.train_outputs));
      } else {
        copies.train = copies.test;
      }
    });
    for (std::size_t id = first; Copies & copies : all) {
      if (copies.train.size() > 0) train_.add(id, std::move(copies.train));
      if (copies.validation.size() > 0) validation_.predictor.add(id, std::move(copies.validation));
      (copies.in_float ? float_test_ : exact_test_).add(id++, std::move(copies.test));
    }
    flush_if_due();
  });
}

void Scorer::add(Family family) {
  uninterrupted([&] {
    const std::size_t id = pending_.size();
    for (const Index width : family.widths) {
      open(family.samples, width, family.penalty, family.solver);
    }
    Columns basis = std::exchange(family.basis, {});
    family.basis.resize(basis.rows(), 0);
    families_[id] = std::move(family);
    walk_family(id, basis, std::bind_front(&Scorer::set_norms, this));
    train_.add(id, basis);
    if (validation_.examples.size() > 0) validation_.predictor.add(id, basis);
    exact_test_.add(id, std::move(basis));
    flush_if_due();
  });
}

void Scorer::give_up(Index samples, Index width, double penalty, std::string_view why) {
  for (const Cell& cell : cells_at(cells_.at(samples), width, penalty, method_)) {
    Row row = sweep_.blank_row(cell);
    row.set_failed(Status::kError, std::string(why));
    reporter_.emit(std::move(row));
  }
}

void Scorer::walk_family(std::size_t id, Eigen::Ref<const Columns> basis,
                         const std::function<void(std::size_t, const Columns&)>& visit) const {
  const Family& family = families_.at(id);
  const Problem& problem = setup_.problem;
  const Index base = family.basis.rows() - family.steps.rows();
  Columns rhs = basis.leftCols(problem.rhs_count());
  Columns scaled;
  Eigen::RowVectorXd anchor_squares = problem.anchor_stream.topRows(base).colwise().squaredNorm();
  Index step = 0;
  for (const Index width : family.widths) {
    for (; base + step < width; ++step) {
      rhs.noalias() += basis.col(problem.rhs_count() + step) * family.steps.row(step);
      anchor_squares += problem.anchor_stream.row(base + step).cwiseAbs2();
    }
    if (problem.anchor_count() > 0) {
      scaled = rhs;
      scaled.rightCols(problem.anchor_count()) *=
          problem.anchor_scale_for(anchor_squares.cwiseSqrt()).asDiagonal();
    }
    visit(id++, problem.anchor_count() > 0 ? scaled : rhs);
  }
}

void Scorer::flush_if_due() {
  if (train_.bytes() > kPendingBytes / 16) predict_train();
  if (exact_test_.bytes() + float_test_.bytes() + validation_.predictor.bytes() > kPendingBytes ||
      exact_test_.columns() + float_test_.columns() > kPendingColumns ||
      steady_seconds() - last_flush_ > kPendingSeconds) {
    flush();
  }
}

void Scorer::predict_train() {
  train_.run<double>(train_samples_, std::bind_front(&TrainingFeatures::block, &setup_.features),
                     std::bind_front(&Scorer::consume<double>, this, Split::kTrain));
}

void Scorer::predict_exactly(Split split, Predictor& predictor, const Inputs& inputs) {
  TileFeatures features(*setup_.map, inputs);
  predictor.run<double>(inputs.rows(), std::bind_front(&TileFeatures::fill<double>, &features),
                        std::bind_front(&Scorer::consume<double>, this, split));
}

void Scorer::flush() {
  uninterrupted([&] {
    predict_train();
    predict_exactly(Split::kValidation, validation_.predictor, validation_.inputs);
    predict_test_in_float();
    predict_exactly(Split::kTest, exact_test_, test_.inputs);
  });

  families_.clear();
  Index cell_count = 0;
  for (const Pending& pending : pending_) cell_count += std::ssize(pending.cells);
  const double now = steady_seconds();
  const double seconds = now - std::exchange(last_flush_, now);
  for (Pending& pending : std::exchange(pending_, {})) {
    for (std::size_t i = 0; i < pending.cells.size(); ++i) {
      reporter_.emit(row_of(pending, i, seconds / real(cell_count)));
    }
    advance(pending, 1 - kSolvingShare);
  }
}

// What float32 turns out not to be good enough for is left to float64.
void Scorer::predict_test_in_float() {
  if (float_test_.columns() == 0) return;
  FloatError& error = float_error_.emplace(setup_, test_, float_test_.widest());
  TileFeatures tiles(*setup_.map, test_.inputs);
  const auto features = [&](Corner corner, ViewOf<float> scratch) -> ConstViewOf<float> {
    error.observe(corner, tiles.fill<float>(corner, scratch));
    return scratch;
  };
  auto entries = float_test_.run<float>(
      test_.inputs.rows(), features, std::bind_front(&Scorer::consume<float>, this, Split::kTest));
  parallel_for(std::ssize(entries), [&](Index i) {
    Pending& pending = pending_[entries[i].id];
    pending.in_float = error.allows(entries[i].weights, pending.cells, pending.test);
  });
  for (auto& [id, weights, column] : entries) {
    Pending& pending = pending_[id];
    if (pending.in_float) continue;
    std::ranges::fill(pending.test, ErrorSums{});
    std::ranges::fill(pending.predictions, std::vector<float>{});
    exact_test_.add(id, std::move(weights));
  }
}

template <typename T>
void Scorer::consume(Split split, std::size_t id, Index first_row,
                     Eigen::Ref<const ColumnsOf<T>> outputs) {
  if constexpr (std::is_same_v<T, double>) {
    if (families_.contains(id)) {
      return walk_family(id, outputs, [&](std::size_t member, const Columns& rhs) {
        add_outputs<double>(split, member, first_row, rhs);
      });
    }
  }
  add_outputs<T>(split, id, first_row, outputs);
}

template <typename T>
void Scorer::add_outputs(Split split, std::size_t id, Index first_row,
                         Eigen::Ref<const ColumnsOf<T>> outputs) {
  Pending& pending = pending_[id];
  const Sensitivity sensitivity =
      std::is_same_v<T, float> ? float_error_->sensitivity(first_row) : Sensitivity{};
  const bool is_test = split == Split::kTest;
  const bool is_train = split == Split::kTrain;
  const Index kept = is_test ? std::min(kept_examples_ - first_row, outputs.rows()) : 0;
  for (std::size_t i = 0; i < pending.cells.size(); ++i) {
    const Cell& cell = pending.cells[i];
    const Answers& answers =
        is_test ? test_.answers
                : (is_train ? setup_.answers : validation_.answers)[setup_.level_of(cell)];
    ErrorSums& sums = (is_test ? pending.test : is_train ? pending.train : pending.validation)[i];
    const auto keep = [&](const auto& values) {
      if (kept <= 0) return;
      const MatrixOf<float> predictions = values.topRows(kept).template cast<float>();
      std::ranges::copy(std::span(predictions.data(), predictions.size()),
                        std::back_inserter(pending.predictions[i]));
    };
    if (method_.is_softmax) {
      keep(add_softmax_errors(setup_.of_cell(cell, outputs), answers.classes().subspan(first_row),
                              sums));
      continue;
    }
    add_errors(Outputs<T>{outputs.col(setup_.fit_column(cell)).data(),
                          outputs.col(setup_.anchor_column()).data(), radius_of(cell),
                          outputs.outerStride(), sensitivity},
               answers.truth(first_row, outputs.rows()), sums);
    keep(setup_.of_cell(cell, outputs));
  }
}

Row Scorer::row_of(Pending& pending, std::size_t i, double seconds) const {
  const Cell& cell = pending.cells[i];
  Row row = sweep_.blank_row(cell);
  const auto set = [&](const ErrorSums& sums, Index count, std::array<Name, 3> names) {
    if (count == 0) return;
    row.set(names[0], sums.squared_error / real(count));
    if (test_.answers.are_classes()) row.set(names[1], sums.misclassified / real(count));
    if (method_.is_softmax) row.set(names[2], sums.cross_entropy / real(count));
  };
  set(pending.train[i], cell.samples(), {kTrainMse, kTrainError, kTrainCrossEntropy});
  set(pending.test[i], test_.inputs.rows(), {kTestMse, kTestError, kTestCrossEntropy});
  set(pending.validation[i], validation_.examples.size(),
      {kValidationMse, kValidationError, kValidationCrossEntropy});
  if (method_.is_softmax && setup_.problem.outputs == 2) row.set(kParameters, real(cell.width()));
  row.set(kWeightNorm, pending.weight_norms[i]);
  row.set(kSeconds, seconds);
  if (!measures_.empty()) row.values.fill_from(measures_.at(cell));
  if (names_solver_) {
    row.set(kSolver, static_cast<double>(pending.solver));
    row.set(kPredictionBits, pending.in_float ? 32 : 64);
  }
  for (std::size_t k = 0; k < pending.predictions[i].size() && !test_.centres.empty(); ++k) {
    pending.predictions[i][k] += static_cast<float>(test_.centres[k % test_.centres.size()]);
  }
  if (kept_examples_ > 0) row.details.edit().predictions = std::move(pending.predictions[i]);
  row.require_finite("the loss or the weight norm overflows; lower the radius or scale the data");
  return row;
}

void Scorer::advance(const Pending& pending, double share) {
  done_width_ += share * weight_of(pending.cells.front()) * real(std::ssize(pending.cells));
  reporter_.progress(done_width_ / total_width_);
}

}  // namespace ddsweep::linear
