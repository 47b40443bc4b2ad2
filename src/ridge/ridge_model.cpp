#include "ddsweep/ridge/ridge_model.hpp"

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/features/kernel.hpp"
#include "ddsweep/linear/linear_model.hpp"
#include "ddsweep/linear/scorer.hpp"
#include "ridge/measures/measures.hpp"
#include "ridge/solvers/limit.hpp"
#include "ridge/solvers/solvers.hpp"
#include "ridge/task_cost.hpp"

namespace ddsweep::linear::ridge {
namespace {

// The cells of finite width, and those of the limit, which have no work in common.
std::pair<std::span<const Cell>, std::span<const Cell>> split_off_limit(
    std::span<const Cell> cells) {
  const auto limit = std::ranges::lower_bound(cells, true, {}, &Cell::is_infinite);
  return {{cells.begin(), limit}, {limit, cells.end()}};
}

void check_limit(const Cell& cell) {
  if (!has_kernel(cell[kFeatures].text())) {
    refuse(
        "sweep.width = inf needs features that have a limit, which relu, fourier and linear have, "
        "and {} has not",
        cell[kFeatures].text());
  }
  if (radius_of(cell) > 0) {
    refuse("sweep.width = inf needs radius 0, not {}; run the other radii as a job of their own",
           radius_of(cell));
  }
}

class RidgeModel final : public LinearModel {
 public:
  [[nodiscard]] std::vector<Parameter> parameters() const override { return own_parameters(); }
  [[nodiscard]] std::vector<Column> columns(const Job& job) const override {
    return own_columns(job);
  }
  [[nodiscard]] bool has_limit() const override { return true; }

  void check(const Sweep& sweep, const Cell& cell) const override {
    if (cell.is_infinite()) check_limit(cell);
    LinearModel::check(sweep, cell);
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
    const auto [finite, limit] = split_off_limit(cells);
    const Estimate last = limit.empty() ? Estimate{} : estimate_limit(size_of(sweep, limit), limit);
    if (finite.empty()) return last;
    const TaskSize size = size_of(sweep, finite);
    const std::vector<Routes> routes = routes_of(finite, size);
    const Estimate solving = task_cost(size, routes, rows_for(sweep, routes), std::ssize(finite));
    const Estimate measuring = estimate_measures(sweep, finite);
    return {solving.cost + measuring.cost + last.cost,
            std::max(solving.bytes + measuring.bytes, last.bytes)};
  }

  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override {
    const auto [finite, limit] = split_off_limit(cells);
    if (!finite.empty()) run_with_measures(sweep, finite, reporter);
    if (!limit.empty() && !reporter.stopping()) LinearModel::run(sweep, limit, reporter);
  }

 private:
  static Index rows_for(const Sweep& sweep, std::span<const Routes> routes) {
    return sweep.job.is_on(kMeasureDiagnostics) ? routes.back().samples
                                                : rows_to_hold(routes, sweep.widest());
  }

  [[nodiscard]] Index held_rows(const Sweep& sweep, std::span<const Cell> cells) const override {
    return cells.front().is_infinite() ? 0
                                       : rows_for(sweep, routes_of(cells, size_of(sweep, cells)));
  }

  void solve(const Sweep& sweep, const Setup& setup, std::span<const Cell> cells,
             Sink& sink) const override {
    if (cells.front().is_infinite()) return solve_limit(setup, cells, sink);
    ridge::solve(setup.problem, routes_of(cells, size_of(sweep, cells)), sink);
  }

  void run_with_measures(const Sweep& sweep, std::span<const Cell> cells,
                         Reporter& reporter) const {
    const double began = steady_seconds();
    const auto data = sweep.data.of(cells.front());
    const TestSet& test = TestSet::of(*data);
    const Setup setup(*data, test, cells, held_rows(sweep, cells));
    Scorer scorer(sweep, setup, *data, {cells, began}, reporter);
    Measurer measurer(sweep, setup, test);
    for (const std::span<const Cell> round : rounds_of(sweep.job, cells)) {
      scorer.set_measures(measurer.measure(round, [&] { return reporter.stopping(); }));
      solve(sweep, setup, round, scorer);
      scorer.flush();
    }
  }
};

}  // namespace
}  // namespace ddsweep::linear::ridge

std::shared_ptr<const ddsweep::Model> ddsweep::make_ridge_model() {
  return std::make_shared<linear::ridge::RidgeModel>();
}
