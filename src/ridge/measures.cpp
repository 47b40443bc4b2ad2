#include "ridge/measures.hpp"

#include "ddsweep/data/sample.hpp"
#include "ridge/cost.hpp"
#include "ridge/diagnostics.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {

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
  return columns;
}

Estimate Measures::estimate(Index samples, std::span<const Request> requests) const {
  Estimate extra;
  const double n = real(samples);
  if (job_.measure.theory) {
    const double examples = real(Theory::examples_used(job_, data_));
    extra.bytes = 16 * examples * examples;
    // Each process also finds the spectrum, once, which is shared out here among the seeds.
    extra.cost = 8 * std::pow(examples, 3) / real(std::ssize(job_.sweep[Axis::kSeed])) +
                 n * n * (10 * n + 4 * real(data_.test.size()));
  }
  if (!job_.measure.diagnostics) return extra;
  const Index side = std::min(samples, requests.back().width);
  extra.bytes += 8 * n * real(side);
  extra.cost += 2 * n * real(side) * real(requests.back().width) +
                real(std::ssize(all_penalties(requests))) * 4 * cost::cholesky(side);
  for (const auto& [width, penalties] : requests) {
    const Index size = std::min(samples, width);
    extra.cost += cost::cholesky(size) + 40 * cost::band_solve(size, 0, 1);
    if (width >= samples) extra.cost += real(std::ssize(penalties)) * 2.2 * cost::cholesky(samples);
  }
  return extra;
}

std::map<Cell, std::vector<double>> Measures::measure(const Setup& setup, const TestSet& test,
                                                      std::span<const Cell> cells,
                                                      const std::function<bool()>& stopping) const {
  std::map<Cell, std::vector<double>> values;
  if (job_.measure.diagnostics) {
    const std::vector<Request> requests = requests_of(cells);
    const auto ranges = singular_ranges(setup.problem, requests, stopping);
    const double samples = real(setup.problem.samples());
    for_each_leverage(setup.problem, requests, stopping,
                      [&](Index width, double penalty, const Leverage& leverage) {
                        for (const Cell& cell : cells_at(cells, width, penalty)) {
                          const Eigen::ArrayXd squares =
                              setup.of_cell(cell, leverage.residuals).rowwise().squaredNorm();
                          const double gcv =
                              leverage.unlimited
                                  ? setup.of_cell(cell, *leverage.unlimited).squaredNorm() /
                                        std::pow(leverage.unlimited_total, 2)
                                  : squares.sum() / std::pow(leverage.complements.sum(), 2);
                          values[cell] = {(squares / leverage.complements.square()).mean(),
                                          samples * gcv, leverage.degrees_of_freedom,
                                          ranges.at(width).least, ranges.at(width).greatest};
                        }
                      });
  }
  if (!job_.measure.theory || stopping()) return values;
  std::call_once(once_, [&] {
    theory_.emplace(job_.model, draw_examples(data_, 0, Theory::examples_used(job_, data_)));
  });
  const SampleTheory for_sample(job_.model,
                                draw_examples(data_, cells[0].seed(), cells[0].samples()).inputs,
                                test.inputs, test.answers.targets());
  for (const Cell& cell : cells) {
    values[cell].push_back(cell.radius() == 0 && cell.label_noise() == 0
                               ? theory_.value().risk(cell.samples(), cell.width(), cell.penalty())
                               : kNotMeasured);
    values[cell].push_back(cell.radius() == 0
                               ? for_sample.risk(setup.answers[setup.level_of(cell)].targets(),
                                                 cell.width(), cell.penalty())
                               : kNotMeasured);
  }
  return values;
}

}  // namespace ddsweep::ridge
