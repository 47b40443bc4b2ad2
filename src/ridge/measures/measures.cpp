#include "ridge/measures/measures.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/linear/cost.hpp"
#include "ridge/measures/diagnostics.hpp"
#include "ridge/measures/gaussian_risk.hpp"
#include "ridge/solvers/routes.hpp"

namespace ddsweep::linear::ridge {
namespace {

double diagnosis_cost(Index samples, const Request& request) {
  const Index size = std::min(samples, request.width);
  const double factors = request.width < samples ? 0 : 2.2 * real(std::ssize(request.penalties));
  return (1 + factors) * cost::cholesky(size) + 40 * cost::band_solve(size, 0, 1);
}

Values diagnostic_values(const Setup& setup, const Cell& cell, const Leverage& leverage,
                         SingularRange range) {
  const Eigen::ArrayXd squares = setup.of_cell(cell, leverage.residuals).rowwise().squaredNorm();
  const double gcv = leverage.unlimited ? setup.of_cell(cell, *leverage.unlimited).squaredNorm() /
                                              std::pow(leverage.unlimited_total, 2)
                                        : squares.sum() / std::pow(leverage.complements.sum(), 2);
  return {{kLooMse, (squares / leverage.complements.square()).mean()},
          {kGcvMse, real(cell.samples()) * gcv},
          {kDegreesOfFreedom, leverage.degrees_of_freedom},
          {kMinSingularValue, range.least},
          {kMaxSingularValue, range.greatest}};
}

// The examples from which the kernel's spectrum is found.
Index theory_examples(const Sweep& sweep) {
  constexpr Index kLeast = 6000;
  constexpr Index kMost = 20000;
  return std::min(
      {std::max(kLeast, 2 * sweep.most_samples()), kMost, sweep.data.first().pool_size()});
}

}  // namespace

void check_measures(const Sweep& sweep, const Cell& cell) {
  if (!sweep.job.is_on(kMeasureTheory)) return;
  const auto& generator = sweep.data.first().generator;
  if (cell[kFeatures].is("identity") && generator && cell[kTeacher].is("linear") &&
      !generator->has_sign_labels) {
    return;
  }
  if (!cell[kFeatures].is("relu") && !cell[kFeatures].is("fourier")) {
    refuse(
        "measure.theory is for relu and fourier features, and for identity features of gaussian "
        "data with a linear teacher and real labels");
  }
  if (2 * cell.samples() > theory_examples(sweep)) {
    refuse("measure.theory needs twice as many examples as sweep.samples, and can use only {}",
           theory_examples(sweep));
  }
}

Estimate estimate_measures(const Sweep& sweep, std::span<const Cell> cells) {
  const Job& job = sweep.job;
  const Dataset& data = sweep.data.first();
  Estimate extra;
  const Index samples = cells.front().samples();
  const double n = real(samples);
  if (job.is_on(kMeasureTheory) && !cells.front()[kFeatures].is("identity")) {
    const double examples = real(theory_examples(sweep));
    extra.bytes =
        8 * std::max(examples * (examples + real(2 * data.shape().inputs + 512)), 6 * n * n);
    // Each process also finds the spectrum, once, which is shared out here among the seeds.
    extra.cost = 5 * std::pow(examples, 3) / real(std::ssize(job.list(kSeed))) +
                 n * n * (10 * n + 4 * real(data.test.size()));
    extra.parallel_cost = cost::parallel_part(extra.cost, samples / 2);
  }
  if (!job.is_on(kMeasureDiagnostics)) return extra;
  const std::vector<Request> requests = requests_of(cells);
  const Index side = std::min(samples, requests.back().width);
  // The features' orthonormal basis, an SVD of their size, and each penalty's residuals.
  const double rhs = real(data.shape().outputs * (std::ssize(job.list(kLabelNoise)) + 1));
  extra.bytes += 8 * (1.2 * n * real(side) + real(side * side) +
                      n * (rhs + 1) * (6 + 2 * real(std::ssize(all_penalties(requests)))));
  extra.cost +=
      n * real(side) * real(requests.back().width) +
      real(std::ssize(all_penalties(requests))) * (cost::cholesky(side) + n * real(side * side));
  for (const Request& request : requests) extra.cost += diagnosis_cost(samples, request);
  extra.parallel_cost = cost::parallel_part(extra.cost, side / 8);  // its solves have few columns
  return extra;
}

// Widths below the threshold share their factors, so they stay together.
std::vector<std::span<const Cell>> rounds_of(const Job& job, std::span<const Cell> cells) {
  constexpr double kRoundCost = 3e12;
  if (!job.is_on(kMeasureDiagnostics)) return {cells};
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

Measured Measurer::measure(std::span<const Cell> cells) {
  const Job& job = sweep_.job;
  Measured values;
  if (job.is_on(kMeasureDiagnostics)) {
    diagnose(setup_.problem, requests_of(cells),
             [&](Index width, double penalty, const Leverage& leverage, SingularRange range) {
               for (const Cell& cell : cells_at(cells, width, penalty)) {
                 values[cell] = diagnostic_values(setup_, cell, leverage, range);
               }
             });
  }
  if (!job.is_on(kMeasureTheory)) return values;
  if (const auto& first = sweep_.data.first().generator;
      first && cells.front()[kFeatures].is("identity")) {
    for (const Cell& cell : cells) {
      values[cell].set(kPredictedMse,
                       radius_of(cell) > 0 ? kNotMeasured : gaussian_risk(first->at(cell), cell));
    }
    return values;
  }
  const FeatureSettings settings = feature_settings(cells.front());
  const Cell kernel(
      {{kFeatures, cells.front()[kFeatures]}, {kBandwidth, cells.front()[kBandwidth]}});
  // The spectrum is the population's, so any one seed's hold-out will do for all.
  const auto data = sweep_.data.of(cells.front().setting());
  const auto& theory = data->derived<Theory>(kernel, settings, *data, theory_examples(sweep_));
  if (!for_sample_) {
    for_sample_.emplace(settings, setup_.train.inputs, test_.inputs, test_.answers.targets());
  }
  for (const Cell& cell : cells) {
    Values& own = values[cell];
    if (radius_of(cell) > 0) continue;
    if (cell.label_noise() == 0) {
      own.set(kPredictedMse, theory.risk(cell.samples(), cell.width(), penalty_of(cell)));
    }
    own.set(kSamplePredictedMse, for_sample_->risk(setup_.answers[setup_.level_of(cell)].targets(),
                                                   cell.width(), penalty_of(cell)));
  }
  return values;
}

}  // namespace ddsweep::linear::ridge
