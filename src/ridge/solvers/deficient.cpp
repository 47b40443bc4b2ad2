// Least squares with no penalty, where features or examples depend on one another exactly, as
// repeats do. One QR factor then serves every width, where the SVD would start afresh for each.
//
// Up to the threshold, with F = Q T as in staircase.hpp and P the projection off its null space:
//
//   weights = p + P (b - p),   where b is any solution of T b = Q'z.
//
// Past it, with F' = Q T:  weights = p + F'c,  where T'T c = P (z - F p).
#include <algorithm>
#include <cmath>
#include <utility>

#include "ddsweep/linalg/qr.hpp"
#include "ddsweep/linalg/staircase.hpp"
#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/solvers.hpp"

namespace ddsweep::linear::ridge {
namespace {

Matrix column_norms(ConstView matrix) { return matrix.colwise().norm(); }

// Changing each column of F by the doubt moves a solution by the first of these terms, and by the
// second through its residual. `terms` are the norms of all that was added up to make the weights.
bool is_vouched_for(const Problem& problem, const Staircase::Quality& quality,
                    const Matrix& weights, const Matrix& terms, const Matrix& residuals) {
  const double root = std::sqrt(real(problem.samples()));
  const Matrix errors =
      quality.doubt * (quality.inverse_norm * terms + quality.gram_inverse_norm * residuals / root);
  if (!(relative_size(errors, weights, problem.outputs) <= kAccurate)) return false;
  const Index fits = problem.targets.cols();
  const double anchor_terms =
      problem.largest_radius * terms.rightCols(problem.anchor_count()).norm();
  for (Index first = 0; first < fits; first += problem.outputs) {
    const double error =
        quality.doubt * (terms.middleCols(first, problem.outputs).norm() + anchor_terms);
    if (!keeps_loss(error / root, residuals.middleCols(first, problem.outputs).norm() / root)) {
      return false;
    }
  }
  return true;
}

bool solve_narrow(const Problem& problem, const Staircase& stairs, Index width, Sink& sink) {
  const auto quality = stairs.quality(draw_probes(width), problem.samples());
  if (!quality.has_clear_rank) return false;
  const Index fits = problem.targets.cols();
  Matrix basic = Matrix::Zero(width, problem.rhs_count());
  basic.leftCols(fits) = stairs.solve(stairs.carried(), width);
  Matrix residuals = Matrix::Zero(1, problem.rhs_count());
  residuals.leftCols(fits) =
      column_norms(stairs.carried().bottomRows(stairs.carried().rows() - stairs.rank(width)));
  // With no null space nothing is left of the anchor, not even its rounding.
  const Matrix anchor = (stairs.rank(width) < width ? 1 : 0) * problem.anchor_rhs(width);
  const Matrix weights = anchor + stairs.without_null_part(basic - anchor);
  if (!is_vouched_for(problem, quality, weights, column_norms(basic - anchor), residuals)) {
    return false;
  }
  sink.add({problem.samples(), width, 0, Solver::kQr, weights});
  return true;
}

bool solve_wide(const Problem& problem, const Staircase& stairs, Index width, Sink& sink) {
  const auto quality = stairs.quality(draw_probes(problem.samples()), width);
  if (!quality.has_clear_rank) return false;
  const Matrix rhs = problem.dual_rhs(width);
  const Matrix reached = stairs.without_null_part(rhs);
  // The coefficients may be far larger than the weights, and then cancel. Unlike the SVD's
  // rounding, theirs lies along large singular values too, so it is corrected and then measured in
  // the outputs.
  Matrix moves = Matrix::Zero(width, rhs.cols());
  Matrix misses = reached;
  Matrix terms = column_norms(problem.anchor_rhs(width));
  for (int pass = 0; pass < 2; ++pass) {
    const Matrix coefficients = stairs.solve(stairs.solve_transposed(misses), problem.samples());
    moves += problem.transpose_times(coefficients, width);
    misses = stairs.without_null_part(reached - problem.times(moves));
    terms += column_norms(coefficients) / quality.inverse_norm;
  }
  const Matrix weights = problem.anchor_rhs(width) + moves;
  if (!(relative_size(misses, reached, problem.outputs) <= kAccurate / 10) ||
      !is_vouched_for(problem, quality, weights, terms + column_norms(moves),
                      column_norms(rhs - reached))) {
    return false;
  }
  sink.add(
      {problem.samples(), width, 0, Solver::kQr, weights, problem.target_rhs() - (rhs - reached)});
  return true;
}

double staircase_bytes(Index side, double squares) {
  return sizeof(double) * squares * real(side * side);
}

}  // namespace

std::vector<Request> solve_deficient(const Problem& problem, Requests requests, Sink& sink) {
  std::vector<Request> left(requests.begin(), requests.end());
  // Only the SVD treats an outlier among the test examples as the promise does. It also serves all
  // the penalties of a width at once.
  std::vector<Request> tried;
  std::ranges::copy_if(requests, std::back_inserter(tried), [&](const Request& request) {
    return problem.strictness == 1 && request.penalties == std::vector{0.0};
  });
  std::vector<Index> solved;
  const auto [narrow, wide] = split_at(tried, problem.samples());
  if (const Requests some = narrow; !some.empty()) {
    const Index widest = some.back().width;
    with_unplanned_memory(staircase_bytes(widest, 1.5), [&] {
      const Staircase stairs(qr_with_targets(problem, widest), widest);
      for (const Request& request : some) {
        if (solve_narrow(problem, stairs, request.width, sink)) solved.push_back(request.width);
      }
    });
  }
  if (const Requests some = wide; !some.empty()) {
    with_unplanned_memory(staircase_bytes(problem.samples(), 2.5), [&] {
      Columns upper = Columns::Zero(problem.samples(), problem.samples());
      for (Index done = 0; const Request& request : some) {
        problem.source.for_each_strip(
            problem.samples(), std::exchange(done, request.width), request.width,
            [&](Index /*first*/, ConstView strip) { append_to_qr(upper, strip.transpose()); });
        const Staircase stairs(&request == &some.back() ? std::exchange(upper, {}) : upper,
                               problem.samples());
        if (solve_wide(problem, stairs, request.width, sink)) solved.push_back(request.width);
      }
    });
  }
  std::erase_if(left, [&](const Request& request) {
    return std::ranges::binary_search(solved, request.width);
  });
  return left;
}

}  // namespace ddsweep::linear::ridge
