#include "ddsweep/ridge/ridge_model.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/features/kernel.hpp"
#include "ddsweep/linear/linear_model.hpp"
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
    Estimate all = task_cost(size, routes, rows_for(sweep, size, routes), std::ssize(finite));
    const Estimate measuring = estimate_measures(sweep, finite);
    const double least_bytes = all.bytes - (needs_features(sweep) ? 0 : all.spare_bytes);
    all.cost += measuring.cost + last.cost;
    all.parallel_cost += measuring.parallel_cost + last.parallel_cost;
    all.bytes = std::max(all.bytes + measuring.bytes, last.bytes);
    all.spare_bytes = all.bytes - std::max(least_bytes + measuring.bytes, last.bytes);
    return all;
  }

  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override {
    const auto [finite, limit] = split_off_limit(cells);
    if (!finite.empty()) LinearModel::run(sweep, finite, reporter);
    if (!limit.empty()) LinearModel::run(sweep, limit, reporter);
  }

 private:
  static bool needs_features(const Sweep& sweep) { return sweep.job.is_on(kMeasureDiagnostics); }

  static Index rows_for(const Sweep& sweep, const TaskSize& size, std::span<const Routes> routes) {
    return needs_features(sweep) ? routes.back().samples
                                 : rows_to_hold(size, routes, sweep.widest());
  }

  [[nodiscard]] Index held_rows(const Sweep& sweep, std::span<const Cell> cells,
                                Memory memory) const override {
    if (cells.front().is_infinite() || (memory == Memory::kShort && !needs_features(sweep))) {
      return 0;
    }
    const TaskSize size = size_of(sweep, cells);
    return rows_for(sweep, size, routes_of(cells, size));
  }

  void solve(const Sweep& sweep, const Setup& setup, std::span<const Cell> cells,
             Sink& sink) const override {
    if (cells.front().is_infinite()) return solve_limit(setup, cells, sink);
    ridge::solve(setup.problem, routes_of(cells, size_of(sweep, cells)), sink);
  }

  void solve_and_measure(const Sweep& sweep, const Setup& setup, std::span<const Cell> cells,
                         Scorer& scorer) const override {
    if (cells.front().is_infinite()) return solve(sweep, setup, cells, scorer);
    Measurer measurer(sweep, setup, scorer.test());
    for (const std::span<const Cell> round : rounds_of(sweep.job, cells)) {
      scorer.set_measures(measurer.measure(round));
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
