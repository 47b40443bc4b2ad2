#include "ridge/solvers/dual_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/lanczos.hpp"

namespace ddsweep::linear::ridge {
namespace {

constexpr Index kMostGroups = 16;

double edge_scale(const Spectrum& spectrum, Index width) {
  const double gap = std::sqrt(real(width)) - std::sqrt(real(spectrum.samples));
  return spectrum.feature_square * gap * gap;
}

bool needs_refinement(double penalty, const Spectrum& spectrum, Index width) {
  constexpr double kFrobeniusOverSpectral = 3;
  return kGramRounding * spectrum.feature_square * real(width) * kFrobeniusOverSpectral >=
         spectrum.strictness * kAccurate * (spectrum.least_eigenvalue(width) + penalty);
}

// Cuts the range of log(least eigenvalue + penalty) into `count` equal parts; with a count of zero
// every penalty stands alone. So does one that needs refinement, which takes its own factor.
std::vector<PenaltyGroup> group_penalties(std::span<const double> penalties, Index count,
                                          const Spectrum& spectrum, Index width) {
  std::vector<PenaltyGroup> groups;
  while (!penalties.empty() && (count == 0 || needs_refinement(penalties[0], spectrum, width))) {
    groups.push_back({penalties[0], penalties[0], penalties[0]});
    penalties = penalties.subspan(1);
  }
  const auto position = [&](double penalty) {
    return std::log(spectrum.least_eigenvalue(width) + penalty);
  };
  double last_part = -1;
  for (const double penalty : penalties) {
    const double range = position(penalties.back()) - position(penalties[0]) + 1e-9;
    const double part =
        std::floor(real(count) * (position(penalty) - position(penalties[0])) / range);
    if (part != std::exchange(last_part, part)) groups.push_back({penalty, penalty, penalty});
    groups.back().most = penalty;
  }
  return groups;
}

BandPlan best_band_for(std::vector<PenaltyGroup> groups, Requests requests,
                       const Spectrum& spectrum, Index rhs_count) {
  const Index samples = spectrum.samples;
  const Index base = requests.front().width;
  BandPlan best{0, std::move(groups), 0, 0};
  double solves = 0;
  double solutions = 0;
  std::vector<double> factors(best.groups.size());
  for (std::size_t count = 1; count <= requests.size(); ++count) {
    const Request& request = requests[count - 1];
    const Index added = request.width - base;
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const PenaltyGroup& group = best.groups[i];
      if (group.members(request).empty()) continue;
      factors[i] = cost::band(samples, added);
      solves += expected_solves(group, spectrum, request.width) *
                cost::band_solve(samples, added, rhs_count);
      if (needs_refinement(group.least, spectrum, base)) {
        solves += cost::refinement(samples, request.width, rhs_count);
      }
    }
    solutions += real(std::ssize(request.penalties));
    const double total = std::reduce(factors.begin(), factors.end(), solves);
    if (count == 1 || total / solutions < best.cost_per_solution) {
      best.widths = count;
      best.cost_per_solution = total / solutions;
      best.cost = total;
    }
  }
  return best;
}

// The requests that one band could take, within its memory.
Requests within_reach(Requests requests, Index samples, Index rhs_count) {
  std::size_t count = 0;
  double bytes = 0;
  for (const Request& request : requests) {
    bytes += 8 * real(samples * (rhs_count + kProbes) * std::ssize(request.penalties));
    if (count > 0 &&
        (bytes > cost::kBandBytes || request.width - requests[0].width > samples / 2)) {
      break;
    }
    ++count;
  }
  return requests.first(count);
}

}  // namespace

std::span<const double> PenaltyGroup::members(const Request& request) const {
  return {std::ranges::lower_bound(request.penalties, least),
          std::ranges::upper_bound(request.penalties, most)};
}

double Spectrum::least_eigenvalue(Index width) const {
  return edge_ratio * edge_scale(*this, width);
}

void Spectrum::observe_least_eigenvalue(Index width, double value) {
  const double ratio = value / edge_scale(*this, width);
  if (std::isfinite(ratio)) edge_ratio = std::max(ratio, 0.0);
}

void centre_shift(PenaltyGroup& group, double floor) {
  const double centre = std::sqrt(floor + group.least) * std::sqrt(floor + group.most) - floor;
  group.shift = std::clamp(centre, group.least, group.most);
}

double expected_solves(const PenaltyGroup& group, double floor, double strictness) {
  if (group.least == group.most) return 1;
  const double root = std::pow((floor + group.most) / (floor + group.least), 0.25);
  return 2 - std::log(strictness * kLanczosTolerance) / std::log1p(2 / (root - 1));
}

BandPlan plan_band(Requests requests, const Spectrum& spectrum, Index rhs_count) {
  requests = within_reach(requests, spectrum.samples, rhs_count);
  const std::vector<double> penalties = all_penalties(requests);
  const auto plan_with = [&](Index groups) {
    return best_band_for(group_penalties(penalties, groups, spectrum, requests.front().width),
                         requests, spectrum, rhs_count);
  };
  BandPlan best = plan_with(0);
  for (Index groups = 1; groups < std::min(kMostGroups, std::ssize(penalties)); ++groups) {
    if (BandPlan plan = plan_with(groups); plan.cost_per_solution < best.cost_per_solution) {
      best = std::move(plan);
    }
  }
  for (PenaltyGroup& group : best.groups) {
    centre_shift(group, spectrum.least_eigenvalue(requests[(best.widths - 1) / 2].width));
  }
  return best;
}

}  // namespace ddsweep::linear::ridge
