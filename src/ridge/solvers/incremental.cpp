// Where widths stand close together, each further feature changes the weights by one direction
// times one row of coefficients. Predicting the directions once then gives every width's
// predictions.
//
// Up to the threshold, with L L' = F'F + penalty: the directions are the columns of inverse(L'),
// and the coefficients the rows of inverse(L) [F'z | penalty p].
//
// Past it, from a base width with coefficients c and with added columns U (band.hpp): the
// directions are the columns of [-F' A U; I] inverse(M'), where A is the base's inverse and M M' =
// I + U'A U, and the coefficients are the rows of inverse(M) (U'c + [0 | p]).
#include <algorithm>

#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/band.hpp"
#include "ridge/solvers/solvers.hpp"

namespace ddsweep::linear::ridge {
namespace {

constexpr Index kBlock = 512;

// A family's training loss comes from its weights, whose outputs the kernel's rounding moves by
// eps * diagonal * |c|. The residual is penalty * c.
bool keeps_training_loss(const Problem& problem, double diagonal, double penalty,
                         ConstView coefficients, Index width) {
  const auto is_kept = [&](double norm) {
    return keeps_loss(kGramRounding * diagonal * norm,
                      penalty * norm / std::sqrt(real(problem.samples())));
  };
  const Matrix anchor_part =
      coefficients.rightCols(problem.anchor_count()) * problem.anchor_scale(width).asDiagonal();
  return is_kept(coefficients.leftCols(problem.targets.cols()).norm() +
                 problem.largest_radius * anchor_part.norm());
}

std::optional<Family> dual_family(const Problem& problem, const Kernel& kernel, Band& band,
                                  double penalty, std::vector<Index> widths) {
  const Index base = kernel.width();
  const Index added = widths.back() - base;
  const Index rhs = problem.rhs_count();

  if (!band.factor(kernel, penalty, widths.back())) return std::nullopt;
  Matrix solved(problem.samples(), rhs + kProbes);
  solved << problem.targets, -problem.times(problem.anchor_stream.topRows(base)),
      draw_probes(problem.samples());
  band.solve(0, solved);
  const double diagonal = kernel.rms_diagonal();
  if (expected_error(diagonal, solved.rightCols(kProbes)) > problem.strictness * kAccurate ||
      !keeps_training_loss(problem, diagonal, penalty, solved.leftCols(rhs), base)) {
    return std::nullopt;
  }

  Family family{problem.samples(),
                penalty,
                Solver::kIncrementalDual,
                std::move(widths),
                Matrix::Zero(base + added, rhs + added),
                problem.transpose_times(solved.leftCols(rhs), base + added, base)};
  auto weights = family.basis.topLeftCorner(base, rhs);
  weights = problem.transpose_times(solved.leftCols(rhs), base);
  weights.rightCols(problem.anchor_count()) += problem.anchor_stream.topRows(base);
  if (loses_to_cancellation(problem, diagonal, solved.leftCols(rhs), weights)) {
    return std::nullopt;
  }
  family.steps.rightCols(problem.anchor_count()) += problem.anchor_stream.middleRows(base, added);
  band.capacitance().forward(family.steps);
  View own = family.basis.bottomRightCorner(added, added);
  own.setIdentity();
  band.capacitance().backward(own);
  const Matrix directions = band.solve_added(own);
  problem.source.for_each_strip(problem.samples(), 0, base, [&](Index first, ConstView strip) {
    add_wide_product(family.basis.block(first, rhs, strip.cols(), added), strip.transpose(),
                     directions, -1);
  });
  return family;
}

}  // namespace

std::vector<Request> solve_incremental_primal(const Problem& problem, PrimalFactor& factor,
                                              Requests requests, Sink& sink) {
  std::vector<Request> left;
  const Index rhs = problem.rhs_count();
  for (const double penalty : all_penalties(requests)) {
    const std::vector<Index> widths = widths_with(requests, penalty);
    factor.factor(problem, widths.back(), penalty);
    // The error grows with the width, so the trusted widths come first.
    const auto trusted_end = std::ranges::partition_point(widths, [&](Index width) {
      return width <= factor.width() && factor.solve(width).is_accurate;
    });
    for (const Index width : std::span(trusted_end, widths.end())) {
      add_request(left, width, penalty);
    }

    for (auto first = widths.begin(), end = first; first != trusted_end; first = end) {
      end = std::upper_bound(first, trusted_end, *first + kBlock);
      const Index base = *first;
      const Index added = end[-1] - base;
      Family family{problem.samples(),
                    penalty,
                    Solver::kIncrementalPrimal,
                    {first, end},
                    Matrix::Zero(base + added, rhs + added),
                    factor.forward_solved().middleRows(base, added)};
      family.basis.topLeftCorner(base, rhs) = factor.forward_solved().topRows(base);
      family.basis.bottomRightCorner(added, added).setIdentity();
      factor.cholesky().backward(family.basis);
      sink.add(std::move(family));
    }
  }
  return left;
}

std::vector<Request> solve_incremental_dual(const Problem& problem, Requests requests, Sink& sink) {
  std::vector<Request> left;
  Kernel kernel(problem);
  Band band;
  while (!requests.empty()) {
    const Index base = requests.front().width;
    kernel.grow_to(base);
    // Near the threshold a base is ill-conditioned, and a short block loses little if it fails.
    const auto [block, rest] =
        split_at(requests, base + std::clamp<Index>(base - problem.samples(), 8, 2 * kBlock));
    requests = rest;
    for (const double penalty : all_penalties(block)) {
      const std::vector<Index> widths = widths_with(block, penalty);
      if (auto family = dual_family(problem, kernel, band, penalty, widths)) {
        sink.add(std::move(*family));
        continue;
      }
      for (const Index width : widths) add_request(left, width, penalty);
    }
  }
  return left;
}

}  // namespace ddsweep::linear::ridge
