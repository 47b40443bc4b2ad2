#include "ridge/dual_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ridge/cost.hpp"
#include "ridge/lanczos.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {
namespace {

constexpr Index kMostGroups = 16;

double edge_scale(const Spectrum& spectrum, Index width) {
  const double gap = std::sqrt(real(width)) - std::sqrt(real(spectrum.samples));
  return spectrum.feature_square * gap * gap;
}

bool needs_refinement(double penalty, const Spectrum& spectrum, Index width) {
  constexpr double kFrobeniusOverSpectral = 3;
  return kGramRounding * spectrum.feature_square * real(width) * kFrobeniusOverSpectral >=
         kAccurate * (spectrum.least_eigenvalue(width) + penalty);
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

// Both ends of a group converge alike when the shift is at their geometric mean.
void centre_shift(PenaltyGroup& group, double floor) {
  const double centre = std::sqrt(floor + group.least) * std::sqrt(floor + group.most) - floor;
  group.shift = std::clamp(centre, group.least, group.most);
}

BandPlan best_band_for(std::vector<PenaltyGroup> groups, Requests requests,
                       const Spectrum& spectrum, Index sides) {
  const Index samples = spectrum.samples;
  const Index base = requests.front().width;
  BandPlan best{0, std::move(groups), 0};
  double solves = 0;
  for (std::size_t count = 1; count <= requests.size(); ++count) {
    const Index width = requests[count - 1].width;
    const Index added = width - base;
    for (const PenaltyGroup& group : best.groups) {
      solves += expected_solves(group, spectrum, width) * cost::band_solve(samples, added, sides);
      if (needs_refinement(group.least, spectrum, base)) {
        solves += cost::refinement(samples, width, sides);
      }
    }
    const double total = solves + real(std::ssize(best.groups)) * cost::band(samples, added);
    if (count == 1 || total * real(Index(best.widths)) < best.cost * real(Index(count))) {
      best.widths = count;
      best.cost = total;
    }
  }
  return best;
}

// The requests that one band could take, within its memory.
Requests within_reach(Requests requests, Index samples, Index sides) {
  std::size_t count = 0;
  double bytes = 0;
  for (const Request& request : requests) {
    bytes += 8 * real(samples * (sides + kProbes) * std::ssize(request.penalties));
    if (count > 0 &&
        (bytes > cost::kBandBytes || request.width - requests[0].width > samples / 2)) {
      break;
    }
    ++count;
  }
  return requests.first(count);
}

}  // namespace

double Spectrum::least_eigenvalue(Index width) const {
  return edge_ratio * edge_scale(*this, width);
}

void Spectrum::observe_least_eigenvalue(Index width, double value) {
  const double ratio = value / edge_scale(*this, width);
  if (std::isfinite(ratio)) edge_ratio = std::max(ratio, 0.0);
}

double expected_solves(const PenaltyGroup& group, const Spectrum& spectrum, Index width) {
  if (group.least == group.most) return 1;
  const double floor = spectrum.least_eigenvalue(width);
  const double root = std::pow((floor + group.most) / (floor + group.least), 0.25);
  return 2 + std::log(1 / kLanczosTolerance) / std::log1p(2 / (root - 1));
}

BandPlan plan_band(Requests requests, const Spectrum& spectrum, Index sides) {
  requests = within_reach(requests, spectrum.samples, sides);
  const std::vector<double> penalties = all_penalties(requests);
  const auto plan_with = [&](Index groups) {
    return best_band_for(group_penalties(penalties, groups, spectrum, requests.front().width),
                         requests, spectrum, sides);
  };
  const auto per_width = [](const BandPlan& plan) { return plan.cost / real(Index(plan.widths)); };
  BandPlan best = plan_with(0);
  for (Index groups = 1; groups < std::min(kMostGroups, std::ssize(penalties)); ++groups) {
    if (BandPlan plan = plan_with(groups); per_width(plan) < per_width(best)) {
      best = std::move(plan);
    }
  }
  for (PenaltyGroup& group : best.groups) {
    centre_shift(group, spectrum.least_eigenvalue(requests[(best.widths - 1) / 2].width));
  }
  return best;
}

}  // namespace ddsweep::ridge
