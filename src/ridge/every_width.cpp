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

#include "ridge/band.hpp"
#include "ridge/solvers.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {
namespace {

constexpr Index kBlock = 512;
constexpr std::size_t kShortestRun = 32;

std::span<const Request> first_block(std::span<const Request> requests, Index reach) {
  return {requests.begin(),
          std::ranges::upper_bound(requests, requests.front().width + reach, {}, &Request::width)};
}

void primal_families(const Problem& problem, std::span<const Request> requests, Sink& sink,
                     std::vector<Request>& left) {
  const Index widest = requests.back().width;
  const auto features = problem.features.leftCols(widest);
  Columns gram = zero_gram(widest);
  add_outer_products(gram, features.transpose());
  const Matrix fit_sides = features.transpose() * problem.targets;
  Cholesky cholesky;
  for (const double penalty : all_penalties(requests)) {
    const std::vector<Index> widths = widths_with(requests, penalty);
    const Index factored = cholesky.factor_most(gram, widths, penalty);
    Matrix halfway(factored, problem.sides() + kProbes);
    halfway << fit_sides.topRows(factored), penalty * problem.anchor_stream.topRows(factored),
        draw_probes(factored);
    cholesky.forward(halfway);
    // The error grows with the width, so the trusted widths come first.
    const auto trusted_end = std::ranges::partition_point(widths, [&](Index width) {
      if (width > factored) return false;
      Matrix probes = halfway.topRightCorner(width, kProbes);
      cholesky.backward(probes);
      return expected_error(rms_diagonal(gram, width), probes) <= kAccurate;
    });
    for (const Index width : std::span(trusted_end, widths.end())) {
      add_request(left, width, penalty);
    }

    for (auto first = widths.begin(), end = first; first != trusted_end && !sink.stopping();
         first = end) {
      end = std::upper_bound(first, trusted_end, *first + kBlock);
      const Index base = *first;
      const Index added = end[-1] - base;
      Family family{penalty,
                    {first, end},
                    Matrix::Zero(base + added, problem.sides() + added),
                    halfway.block(base, 0, added, problem.sides())};
      family.basis.topLeftCorner(base, problem.sides()) =
          halfway.topLeftCorner(base, problem.sides());
      family.basis.bottomRightCorner(added, added).setIdentity();
      cholesky.backward(family.basis);
      sink.add(std::move(family));
    }
  }
}

std::optional<Family> dual_family(const Problem& problem, const Columns& kernel, Index base,
                                  Band& band, double penalty, std::vector<Index> widths) {
  const Index added = widths.back() - base;
  const Index sides = problem.sides();
  const auto old_columns = problem.features.leftCols(base);
  const auto new_columns = problem.features.middleCols(base, added);
  if (!band.factor(kernel, penalty, new_columns)) return std::nullopt;
  Matrix solved(problem.samples(), sides + kProbes);
  solved << problem.targets, -old_columns * problem.anchor_stream.topRows(base),
      draw_probes(problem.samples());
  band.solve(0, solved);
  const double diagonal = rms_diagonal(kernel, problem.samples());
  if (expected_error(diagonal, solved.rightCols(kProbes)) > kAccurate) return std::nullopt;

  Family family{penalty, std::move(widths), Matrix::Zero(base + added, sides + added),
                new_columns.transpose() * solved.leftCols(sides)};
  auto weights = family.basis.topLeftCorner(base, sides);
  weights.noalias() = old_columns.transpose() * solved.leftCols(sides);
  weights.rightCols(problem.pulls()) += problem.anchor_stream.topRows(base);
  if (loses_to_cancellation(diagonal, solved.leftCols(sides), weights, problem.outputs)) {
    return std::nullopt;
  }
  family.steps.rightCols(problem.pulls()) += problem.anchor_stream.middleRows(base, added);
  band.capacitance().forward(family.steps);
  View own = family.basis.bottomRightCorner(added, added);
  own.setIdentity();
  band.capacitance().backward(own);
  family.basis.topRightCorner(base, added).noalias() -=
      old_columns.transpose() * band.solve_added(own);
  return family;
}

void dual_families(const Problem& problem, std::span<const Request> requests, Sink& sink,
                   std::vector<Request>& left) {
  Columns kernel = zero_gram(problem.samples());
  Band band;
  for (Index kernel_width = 0; !requests.empty() && !sink.stopping();) {
    const Index base = requests.front().width;
    add_outer_products(kernel, problem.features.middleCols(kernel_width, base - kernel_width));
    kernel_width = base;
    // Near the threshold a base is ill-conditioned, and a short block loses little if it fails.
    const auto block =
        first_block(requests, std::clamp<Index>(base - problem.samples(), 8, 2 * kBlock));
    requests = requests.subspan(block.size());
    for (const double penalty : all_penalties(block)) {
      const std::vector<Index> widths = widths_with(block, penalty);
      if (auto family = dual_family(problem, kernel, base, band, penalty, widths)) {
        sink.add(std::move(*family));
        continue;
      }
      for (const Index width : widths) add_request(left, width, penalty);
    }
  }
}

}  // namespace

// A direction costs one column in float64, where a width on its own costs its sides in float32.
std::pair<std::vector<Request>, std::vector<Request>> split_crowded(
    std::span<const Request> requests, Index sides) {
  std::pair<std::vector<Request>, std::vector<Request>> parts;
  for (auto first = requests.begin(), end = first; first != requests.end(); first = end) {
    for (++end; end != requests.end() && 2 * (end->width - end[-1].width) <= sides;) ++end;
    auto& part = std::size_t(end - first) >= kShortestRun ? parts.first : parts.second;
    part.insert(part.end(), first, end);
  }
  return parts;
}

std::vector<Request> solve_crowded(const Problem& problem, std::span<const Request> requests,
                                   Sink& sink) {
  std::vector<Request> left;
  const std::size_t split = first_dual(requests, problem.samples());
  if (split > 0) primal_families(problem, requests.first(split), sink, left);
  if (split < requests.size()) dual_families(problem, requests.subspan(split), sink, left);
  return left;
}

}  // namespace ddsweep::ridge
