#include "ridge/task_cost.hpp"

#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/scorer.hpp"
#include "ridge/memory.hpp"
#include "ridge/solvers/dual_plan.hpp"

namespace ddsweep::linear::ridge {
namespace {

using cost::band_solve;
using cost::cholesky;
using cost::kPanels;
using cost::kPerCall;
using cost::kPerElement;
using cost::kPerNormal;
using cost::padded;

constexpr double kPerWeight = 20 * kPerElement;  // its copies on the way to a row
constexpr double kFloat = 0.5;
constexpr double kTransposedProduct = 2.2;  // for each term

double primal(const Routes& routes, Index rhs_count) {
  double total = 0;
  for (const double penalty : all_penalties(routes.primal)) {
    const std::vector<Index> widths = widths_with(routes.primal, penalty);
    total += cholesky(widths.back());
    for (const Index width : widths) {
      total +=
          band_solve(width, 0, rhs_count) / 2 + 2 * real(routes.samples) * real(width * rhs_count);
    }
  }
  return total;
}

double dual(const Routes& routes, Index rhs_count) {
  Requests requests = routes.dual;
  if (requests.empty()) return 0;
  const double samples = real(routes.samples);
  double total = kPanels * samples * samples * real(requests.back().width);
  for (const Request& request : requests) {
    total += kTransposedProduct * samples * real(request.width) *
             padded(rhs_count * std::ssize(request.penalties));
  }
  while (!requests.empty()) {
    const BandPlan plan = plan_band(requests, Spectrum{routes.samples}, rhs_count);
    total += plan.cost;
    requests = requests.subspan(plan.widths);
  }
  return total;
}

double count_weights(Requests requests, Index rhs_count) {
  double weights = 0;
  for (const auto& [width, penalties] : requests) {
    weights += real(width) * real(rhs_count) * real(std::ssize(penalties));
  }
  return weights;
}

// The same for incremental widths, which have a column for each step between them.
double count_directions(Requests requests, Index rhs_count) {
  double directions = 0;
  for (std::size_t i = 1; i < requests.size(); ++i) {
    const Index gap = std::min(requests[i].width - requests[i - 1].width, rhs_count);
    directions += count_weights(requests.subspan(i, 1), gap);
  }
  return directions;
}

// The columns of features that are built again, for a task that holds none.
double columns_rebuilt(const Routes& routes) {
  constexpr double kRefinementPasses = 4;
  double columns = routes.primal.empty() ? 0 : real(routes.primal.back().width);
  for (const Request& request : routes.dual) columns += real(request.width);
  for (const auto* requests : {&routes.primal, &routes.dual}) {
    for (const auto& [width, penalties] : *requests) {
      const bool is_near_threshold = 10 * std::abs(width - routes.samples) < routes.samples;
      if (is_near_threshold) columns += kRefinementPasses * real(width);
    }
  }
  return columns + count_weights(routes.incremental, 1) / real(TrainingFeatures::kStripColumns / 4);
}

}  // namespace

Index rows_to_hold(const TaskSize& size, std::span<const Routes> all, Index widest_of_job) {
  constexpr Index kNumbersAlwaysHeld = 64'000'000;
  constexpr double kMostSlowdown = 1.1;
  const Index widest = std::ranges::max_element(all, {}, &Routes::widest)->widest;
  const auto most_up_to = [&](Index limit) {
    const auto above = std::ranges::upper_bound(all, limit, {}, &Routes::samples);
    return above == all.begin() ? 0 : above[-1].samples;
  };
  const Index few = most_up_to(kNumbersAlwaysHeld / widest_of_job);
  // Many more rows than that are used only a few times each.
  const Index many = most_up_to(2 * widest);
  const auto cost_with = [&](Index rows) { return task_cost(size, all, rows, 0).cost; };
  return many > few && cost_with(few) > kMostSlowdown * cost_with(many) ? many : few;
}

Estimate task_cost(const TaskSize& size, std::span<const Routes> all, Index held_rows,
                   Index cells) {
  const double samples = real(all.back().samples);
  const double tests = real(size.test_samples);
  const double inputs = size.projects ? real(size.inputs) : 0;
  const double gram_side = real(primal_width(all));
  Estimate estimate{.cost = kPanels * samples * gram_side * gram_side};
  double widest = 0;
  double weights = 0;
  double directions = 0;

  for (const Routes& routes : all) {
    const double own_directions = count_directions(routes.incremental, size.rhs_count);
    estimate.cost +=
        primal(routes, size.rhs_count) + dual(routes, size.rhs_count) +
        6 * real(routes.samples) * own_directions +
        real(cells) / real(std::ssize(all)) *
            ((real(routes.samples) + tests) * real(size.outputs) * kPerElement / 2 + kPerCall);
    directions += own_directions;
    weights +=
        count_weights(routes.primal, size.rhs_count) + count_weights(routes.dual, size.rhs_count);
    widest = std::max(widest, real(routes.widest));
    if (routes.samples > held_rows) {
      estimate.cost += size.feature_cost() * real(routes.samples) * columns_rebuilt(routes);
    }
  }
  const double pending = 8 * weights + 16 * directions;
  const double precision = size.may_use_float ? kFloat : 1;
  const double rows_built =
      samples + precision * tests * std::ceil(pending / Scorer::kPendingBytes);
  estimate.cost += widest * (kPerNormal * inputs + size.feature_cost() * rows_built) +
                   weights * (precision * 2 * tests + kPerWeight) + directions * 2 * tests;
  estimate.parallel_cost =
      cost::parallel_part(estimate.cost, std::min(all.back().samples, std::lround(widest)));
  estimate.bytes = task_bytes(size, all, held_rows, pending, cells);
  estimate.spare_bytes = std::max(estimate.bytes - task_bytes(size, all, 0, pending, cells), 0.0);
  return estimate;
}

}  // namespace ddsweep::linear::ridge
