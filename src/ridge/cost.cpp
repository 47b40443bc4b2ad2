#include "ridge/cost.hpp"

#include "ridge/dual_plan.hpp"
#include "ridge/scorer.hpp"
#include "ridge/solvers.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge::cost {
namespace {

constexpr double kPerCall = 2e5;     // allocations and the set-up of BLAS
constexpr double kPerElement = 40;   // a pass over memory
constexpr double kPerNormal = 1000;  // drawing one Gaussian number
constexpr double kSkinny = 2;        // a product with a few columns
constexpr double kFloat = 0.5;

double padded(Index sides) { return real(round_up(sides + kProbes, 8)); }

double primal(const TaskSize& size, std::span<const Request> requests) {
  if (requests.empty()) return 0;
  const Index widest = requests.back().width;
  double total = real(size.samples) * real(widest) * real(widest) +
                 real(std::ssize(all_penalties(requests))) * cholesky(widest);
  for (const Request& request : requests) {
    total += real(std::ssize(request.penalties)) *
             (band_solve(request.width, 0, size.sides) / 2 +
              2 * real(size.samples) * real(request.width) * real(size.sides));
  }
  return total;
}

double dual(const TaskSize& size, std::span<const Request> requests) {
  if (requests.empty()) return 0;
  const double samples = real(size.samples);
  double total = samples * samples * real(requests.back().width);
  for (const Request& request : requests) {
    total +=
        2.2 * samples * real(request.width) * padded(size.sides * std::ssize(request.penalties));
  }
  while (!requests.empty()) {
    const BandPlan plan = plan_band(requests, Spectrum{size.samples}, size.sides);
    total += plan.cost;
    requests = requests.subspan(plan.widths);
  }
  return total;
}

}  // namespace

double cholesky(Index size) {
  const double n = real(size);
  return 1.2 * n * n * n / 3 + 4 * kPerElement * n * n + kPerCall;
}

double band(Index samples, Index added) {
  const double n = real(samples);
  const double m = real(added);
  return cholesky(samples) +
         (added == 0 ? 0 : 1.15 * n * n * m + 1.1 * n * m * m + cholesky(added));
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

Estimate task(const TaskSize& size, std::span<const Request> all) {
  const auto [crowded, rest] = split_crowded(all, size.sides);
  const std::span<const Request> requests = rest;
  const double widest = real(all.back().width);
  const double inputs = size.projects ? real(size.inputs) : 0;
  const double samples = real(size.samples);
  const double tests = real(size.test_samples);
  double weights = 0;
  for (const Request& request : requests) {
    weights += real(request.width) * real(size.sides) * real(std::ssize(request.penalties));
  }
  const std::size_t split = first_dual(requests, size.samples);
  double directions = 0;
  for (std::size_t i = 1; i < crowded.size(); ++i) {
    const Index gap = std::min(crowded[i].width - crowded[i - 1].width, size.sides);
    directions += real(crowded[i].width) * real(gap * std::ssize(crowded[i].penalties));
  }
  const double pending = 4 * weights + 16 * directions;
  const double per_feature = 3 * inputs * size.density + 2 * kPerElement;
  const double passes = std::ceil(pending / Scorer::kPendingBytes);

  Estimate estimate;
  estimate.cost =
      widest * (kPerNormal * inputs + per_feature * (samples + kFloat * passes * tests)) +
      primal(size, requests.first(split)) + dual(size, requests.subspan(split)) +
      weights * (kFloat * 2 * tests + 20 * kPerElement) + directions * (2 * tests + 6 * samples) +
      real(size.cells) * ((samples + tests) * real(size.outputs) * kPerElement + kPerCall);

  const double side = std::min(samples, widest);
  const double band =
      widest > samples ? 8 * samples * samples / 3 + kBandBytes * samples / 8000 : 0;
  estimate.bytes = 8 * samples * widest + 4 * inputs * widest + 16 * side * side + band +
                   std::min(pending, Scorer::kPendingBytes) +
                   std::min(16 * directions, 24e3 * widest) +
                   12 * (samples + tests) * real(size.inputs) * size.density;
  return estimate;
}

}  // namespace ddsweep::ridge::cost
