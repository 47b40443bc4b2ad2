#include "ridge/measures.hpp"

#include "ddsweep/data/sample.hpp"
#include "ridge/cost.hpp"
#include "ridge/diagnostics.hpp"
#include "ridge/routes.hpp"

namespace ddsweep::ridge {
namespace {

double diagnosis_cost(Index samples, const Request& request) {
  const Index size = std::min(samples, request.width);
  const double factors = request.width < samples ? 0 : 2.2 * real(std::ssize(request.penalties));
  return (1 + factors) * cost::cholesky(size) + 40 * cost::band_solve(size, 0, 1);
}

std::vector<double> diagnostic_values(const Setup& setup, const Cell& cell,
                                      const Leverage& leverage, SingularRange range) {
  const Eigen::ArrayXd squares = setup.of_cell(cell, leverage.residuals).rowwise().squaredNorm();
  const double gcv = leverage.unlimited ? setup.of_cell(cell, *leverage.unlimited).squaredNorm() /
                                              std::pow(leverage.unlimited_total, 2)
                                        : squares.sum() / std::pow(leverage.complements.sum(), 2);
  return {(squares / leverage.complements.square()).mean(), real(cell.samples()) * gcv,
          leverage.degrees_of_freedom, range.least, range.greatest};
}

}  // namespace

Measures::Measures(const Job& job, const Dataset& data) : job_(job), data_(data) {
  if (job.measure.theory) Theory::check(job, data);
}

std::vector<Column> Measures::columns(const MeasureSettings& settings) {
  std::vector<Column> columns;
  if (settings.diagnostics) {
    columns = {{"loo_mse", "exact leave-one-out loss"},
               {"gcv_mse", "generalised cross-validation loss"},
               {"degrees_of_freedom", "trace of the hat matrix"},
               {"min_singular_value", "of the training features"},
               {"max_singular_value", "of the training features"}};
  }
  if (settings.theory) {
    columns.push_back(
        {"predicted_mse", "test loss that theory predicts from the spectrum of the data's kernel"});
    columns.push_back(
        {"sample_predicted_mse", "test loss that theory predicts for this seed's training sample"});
  }
  if (settings.solver) {
    columns.push_back({"solver",
                       "1 primal, 2 crowded primal, 3 dual, 4 Woodbury, 5 Lanczos, 6 crowded dual, "
                       "7 SVD",
                       true});
    columns.push_back({"prediction_bits", "the precision of the test predictions", true});
  }
  return columns;
}

Estimate Measures::estimate(std::span<const Cell> cells) const {
  Estimate extra;
  const Index samples = cells.front().samples();
  const double n = real(samples);
  if (job_.measure.theory) {
    const double examples = real(Theory::examples_used(job_, data_));
    extra.bytes = 16 * examples * examples;
    // Each process also finds the spectrum, once, which is shared out here among the seeds.
    extra.cost = 8 * std::pow(examples, 3) / real(std::ssize(job_.sweep[Axis::kSeed])) +
                 n * n * (10 * n + 4 * real(data_.test.size()));
  }
  if (!job_.measure.diagnostics) return extra;
  const std::vector<Request> requests = requests_of(cells);
  const Index side = std::min(samples, requests.back().width);
  // The features' orthonormal basis, an SVD of their size, and each penalty's residuals.
  const double sides =
      real(data_.shape().outputs * (std::ssize(job_.sweep[Axis::kLabelNoise]) + 1));
  extra.bytes += 8 * (1.2 * n * real(side) + real(side * side) +
                      n * (sides + 1) * (6 + 2 * real(std::ssize(all_penalties(requests)))));
  extra.cost +=
      n * real(side) * real(requests.back().width) +
      real(std::ssize(all_penalties(requests))) * (cost::cholesky(side) + n * real(side * side));
  for (const Request& request : requests) extra.cost += diagnosis_cost(samples, request);
  return extra;
}

// Widths below the threshold share their factors, so they stay together.
std::vector<std::span<const Cell>> Measures::rounds(std::span<const Cell> cells) const {
  constexpr double kRoundCost = 3e12;
  if (!job_.measure.diagnostics) return {cells};
  const Index samples = cells.front().samples();
  std::vector<std::span<const Cell>> rounds;
  double cost = 0;
  for (const Request& request : requests_of(cells)) {
    if (cost > kRoundCost && request.width >= samples) {
      rounds.emplace_back(cells.begin(),
                          std::ranges::lower_bound(cells, request.width, {}, &Cell::width));
      cells = cells.subspan(rounds.back().size());
      cost = 0;
    }
    cost += diagnosis_cost(samples, request);
  }
  rounds.push_back(cells);
  return rounds;
}

const Theory& Measures::theory() const {
  std::call_once(once_, [&] {
    theory_.emplace(job_.model, draw_examples(data_, 0, Theory::examples_used(job_, data_)));
  });
  return theory_.value();
}

Measured Measures::Run::measure(std::span<const Cell> cells,
                                const std::function<bool()>& stopping) {
  const Job& job = measures_.job_;
  Measured values;
  if (job.measure.diagnostics) {
    diagnose(setup_.problem, requests_of(cells), stopping,
             [&](Index width, double penalty, const Leverage& leverage, SingularRange range) {
               for (const Cell& cell : cells_at(cells, width, penalty)) {
                 values[cell] = diagnostic_values(setup_, cell, leverage, range);
               }
             });
  }
  if (!job.measure.theory || stopping()) return values;
  const Theory& theory = measures_.theory();
  if (!for_sample_) {
    for_sample_.emplace(job.model, setup_.train.inputs, test_.inputs, test_.answers.targets());
  }
  for (const Cell& cell : cells) {
    values[cell].push_back(cell.radius() == 0 && cell.label_noise() == 0
                               ? theory.risk(cell.samples(), cell.width(), cell.penalty())
                               : kNotMeasured);
    values[cell].push_back(cell.radius() == 0
                               ? for_sample_->risk(setup_.answers[setup_.level_of(cell)].targets(),
                                                   cell.width(), cell.penalty())
                               : kNotMeasured);
  }
  return values;
}

}  // namespace ddsweep::ridge
