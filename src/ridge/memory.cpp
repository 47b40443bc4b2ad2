#include "ridge/memory.hpp"

#include <algorithm>

#include "ddsweep/linalg/triangle.hpp"
#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/scorer.hpp"
#include "ddsweep/linear/trust.hpp"

namespace ddsweep::linear::ridge {
namespace {

constexpr double kNumber = sizeof(double);

// The solvers take turns, so the hungriest counts.
double solver_bytes(const TaskSize& size, const Routes& routes, double gram_side, bool is_held) {
  constexpr double kLanczosVectors = 60;

  const double samples = real(routes.samples);
  const double rhs_count = real(size.rhs_count + kProbes);
  std::vector<double> narrow{0, 0};  // the widest of those up to the threshold
  double wide = 0;
  Index narrowest_wide = routes.widest;
  double penalties = 0;
  for (const auto* requests : {&routes.primal, &routes.dual, &routes.incremental}) {
    const auto [below, above] = split_at(*requests, routes.samples);
    for (const Request& request : below.last(std::min<std::size_t>(below.size(), 2))) {
      narrow.push_back(real(request.width));
    }
    for (const Request& request : above) {
      penalties = std::max(penalties, real(std::ssize(request.penalties)));
    }
    wide += real(std::ssize(above));
    if (!above.empty()) narrowest_wide = std::min(narrowest_wide, above.front().width);
  }
  std::ranges::sort(narrow, std::greater());

  const double tile = real(std::min(routes.samples, TrainingFeatures::kTileRows)) * gram_side;
  double numbers = gram_side * (gram_side + 4 * rhs_count) + 1.5 * tile;
  // The SVD's triangular factor, and a copy of it for all but the widest.
  numbers =
      std::max(numbers, std::pow(narrow[0] + rhs_count, 2) + std::pow(narrow[1], 2) + 2 * tile);
  if (wide > 0) {
    const double coefficients =
        std::min(cost::kBandBytes / kNumber, wide * penalties * samples * rhs_count);
    const double steps = penalties > 1 ? kLanczosVectors : 0;
    // A lone factorisation overwrites the kernel.
    const double triangles = wide == 1 && penalties == 1 ? 1 : 2;
    const double band = std::min(real(routes.widest - narrowest_wide), samples / 2);
    const double strips = (is_held ? 1 : 2) * real(std::min(kUpdateDepth, routes.widest));
    numbers =
        std::max(numbers, samples * (triangles * samples / 2 + strips) + band * (samples + band) +
                              2 * coefficients + samples * rhs_count * (steps + penalties) +
                              real(routes.widest) * (120 + rhs_count * (penalties + 3)));
  }
  return kNumber * numbers;
}

double scorer_bytes(const TaskSize& size, std::span<const Routes> all, double weight_bytes,
                    Index cells) {
  constexpr double kCellBytes = 200;
  double columns = 0;
  double block = 0;  // of one family
  for (const Routes& routes : all) {
    for (const auto* requests : {&routes.primal, &routes.dual, &routes.incremental}) {
      for (const Request& request : *requests) {
        columns += real(size.rhs_count * std::ssize(request.penalties));
      }
    }
    if (!routes.incremental.empty()) {
      const double widest = real(routes.incremental.back().width);
      block = std::max(
          block,
          3 * widest *
              std::min(widest - real(routes.incremental.front().width - size.rhs_count), 1024.0));
    }
  }
  columns = std::min(columns, real(Scorer::kPendingColumns));
  const double rows =
      real(std::min(std::max(size.test_samples, all.back().samples), Predictor::kMostRows));
  const double depth =
      real(std::min(Predictor::kDepth, std::ranges::max_element(all, {}, &Routes::widest)->widest));
  return 1.1 * std::min(weight_bytes, Scorer::kPendingBytes) + kCellBytes * real(cells) +
         kNumber * (std::min(rows * columns, real(Predictor::kOutputs)) + depth * (rows + columns) +
                    block);
}

}  // namespace

double task_bytes(const TaskSize& size, std::span<const Routes> all, Index held_rows,
                  double weight_bytes, Index cells) {
  const double gram_side = real(primal_width(all));
  double widest = 0;
  double solver = 0;
  for (const Routes& routes : all) {
    widest = std::max(widest, real(routes.widest));
    solver = std::max(solver, solver_bytes(size, routes, gram_side, routes.samples <= held_rows));
  }
  const double directions = size.projects ? sizeof(float) * real(size.inputs) : 0;
  const double working = widest * (kNumber * real(held_rows + 40 + size.outputs) + directions) +
                         solver + scorer_bytes(size, all, weight_bytes, cells);
  return example_bytes(size, real(all.back().samples)) + working +
         std::min(working / 4, cost::kBlasBytes);
}

}  // namespace ddsweep::linear::ridge
