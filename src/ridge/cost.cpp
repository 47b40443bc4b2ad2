#include "ridge/cost.hpp"

#include "ridge/dual_plan.hpp"
#include "ridge/memory.hpp"
#include "ridge/scorer.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge::cost {
namespace {

constexpr double kPerCall = 2e5;     // allocations and the set-up of BLAS
constexpr double kPerElement = 40;   // a pass over memory
constexpr double kPerNormal = 1000;  // drawing one Gaussian number
constexpr double kSkinny = 1.4;      // a product with a few columns
constexpr double kPanels = 0.9;      // a product of panels
constexpr double kFloat = 0.5;

double padded(Index sides) { return real(round_up(sides + kProbes, 8)); }

double primal(const Routes& routes, Index sides) {
  double total = 0;
  for (const double penalty : all_penalties(routes.primal)) {
    const std::vector<Index> widths = widths_with(routes.primal, penalty);
    total += cholesky(widths.back());
    for (const Index width : widths) {
      total += band_solve(width, 0, sides) / 2 + 2 * real(routes.samples) * real(width * sides);
    }
  }
  return total;
}

double dual(const Routes& routes, Index sides) {
  Requests requests = routes.dual;
  if (requests.empty()) return 0;
  const double samples = real(routes.samples);
  double total = kPanels * samples * samples * real(requests.back().width);
  for (const Request& request : requests) {
    total += 2.2 * samples * real(request.width) * padded(sides * std::ssize(request.penalties));
  }
  while (!requests.empty()) {
    const BandPlan plan = plan_band(requests, Spectrum{routes.samples}, sides);
    total += plan.cost;
    requests = requests.subspan(plan.widths);
  }
  return total;
}

double count_weights(Requests requests, Index sides) {
  double weights = 0;
  for (const auto& [width, penalties] : requests) {
    weights += real(width) * real(sides) * real(std::ssize(penalties));
  }
  return weights;
}

// The same for crowded widths, which have a column for each step between them.
double count_directions(Requests requests, Index sides) {
  double directions = 0;
  for (std::size_t i = 1; i < requests.size(); ++i) {
    const Index gap = std::min(requests[i].width - requests[i - 1].width, sides);
    directions += count_weights(requests.subspan(i, 1), gap);
  }
  return directions;
}

}  // namespace

double cholesky(Index size) {
  const double n = real(size);
  return kPanels * n * n * n / 3 + 2 * kPerElement * n * n + kPerCall;
}

double band(Index samples, Index added) {
  const double n = real(samples);
  const double m = real(added);
  return cholesky(samples) + (added == 0 ? 0 : n * n * m + n * m * m + cholesky(added));
}

double band_solve(Index samples, Index added, Index sides) {
  const double n = real(samples);
  const double m = real(added);
  return padded(sides) * (2 * n * n + 2 * m * m + kSkinny * 4 * n * m + 10 * kPerElement * n) +
         kPerCall;
}

double refinement(Index samples, Index width, Index sides) {
  return 2 *
         (band_solve(samples, 0, sides) + kSkinny * 4 * real(samples) * real(width) * real(sides));
}

Estimate task(const TaskSize& size, std::span<const Routes> all, Index held_rows, Index cells) {
  const double samples = real(all.back().samples);
  const double tests = real(size.test_samples);
  const double inputs = size.projects ? real(size.inputs) : 0;
  const double gram_side = real(primal_width(all));
  Estimate estimate{.cost = kPanels * samples * gram_side * gram_side};
  double widest = 0;
  double weights = 0;
  double directions = 0;
  double rows_built = samples;
  for (const Routes& routes : all) {
    const double own_directions = count_directions(routes.crowded, size.sides);
    estimate.cost +=
        primal(routes, size.sides) + dual(routes, size.sides) +
        6 * real(routes.samples) * own_directions +
        real(cells) / real(std::ssize(all)) *
            ((real(routes.samples) + tests) * real(size.outputs) * kPerElement / 2 + kPerCall);
    directions += own_directions;
    weights += count_weights(routes.primal, size.sides) + count_weights(routes.dual, size.sides);
    widest = std::max(widest, real(routes.widest));
    rows_built += real(std::max<Index>(routes.samples - held_rows, 0));
  }
  const double pending = 8 * weights + 16 * directions;
  const double precision = size.may_use_float ? kFloat : 1;
  rows_built += precision * tests * std::ceil(pending / Scorer::kPendingBytes);
  estimate.cost += widest * (kPerNormal * inputs + size.feature_cost() * rows_built) +
                   weights * (precision * 2 * tests + 20 * kPerElement) + directions * 2 * tests;
  estimate.bytes = task_bytes(size, all, held_rows, pending, cells);
  return estimate;
}

}  // namespace ddsweep::ridge::cost
