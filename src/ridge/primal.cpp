// With G = F'F:  (G + penalty) [fit | pull] = [F'z | penalty p].
//
// One factorisation at the largest width serves every width, and so does the forward substitution,
// because both have the smaller problems as leading blocks. Each width costs one back substitution.
#include <algorithm>

#include "ridge/cholesky.hpp"
#include "ridge/solvers.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {
namespace {

class PrimalSolver {
 public:
  PrimalSolver(const Problem& problem, Index widest)
      : problem_(problem), gram_(zero_gram(widest)), sides_(widest, problem.sides() + kProbes) {
    const auto features = problem.features.leftCols(widest);
    add_outer_products(gram_, features.transpose());
    sides_ << features.transpose() * problem.targets, problem.anchor_stream.topRows(widest),
        draw_probes(widest);
  }

  /// Returns the widths, of those given, that it cannot solve accurately.
  std::vector<Index> solve(std::span<const Index> widths, double penalty, Sink& sink) {
    const Index factored = cholesky_.factor_most(gram_, widths, penalty);
    Matrix halfway = sides_.topRows(factored);
    cholesky_.forward(halfway);
    std::vector<Index> left;
    for (const Index width : widths) {
      if (sink.stopping()) break;
      if (width > factored || !finish(halfway.topRows(width), penalty, sink)) left.push_back(width);
    }
    return left;
  }

 private:
  bool finish(Matrix solved, double penalty, Sink& sink) const {
    const Index width = solved.rows();
    cholesky_.backward(solved);
    View weights = solved.leftCols(problem_.sides());
    weights.rightCols(problem_.pulls()).array().rowwise() *=
        penalty * problem_.anchor_scale(width).array();

    const auto correction = [&] {
      const auto features = problem_.features.leftCols(width);
      const Matrix residual = problem_.target_sides() - features * weights;
      Matrix change =
          features.transpose() * residual + penalty * (problem_.anchor_sides(width) - weights);
      cholesky_.solve(change);
      return change;
    };
    const double error = expected_error(rms_diagonal(gram_, width), solved.rightCols(kProbes));
    if (!refine(error, weights, problem_.outputs, correction)) return false;
    sink.add({width, penalty, weights});
    return true;
  }

  const Problem& problem_;
  Columns gram_;
  Matrix sides_;  // the pull block is scaled after solving, since its scale depends on the width
  Cholesky cholesky_;
};

}  // namespace

std::vector<Request> solve_primal(const Problem& problem, std::span<const Request> requests,
                                  Sink& sink) {
  PrimalSolver solver(problem, requests.back().width);
  std::vector<Request> left;
  for (const double penalty : all_penalties(requests)) {
    if (sink.stopping()) break;
    for (const Index width : solver.solve(widths_with(requests, penalty), penalty, sink)) {
      add_request(left, width, penalty);
    }
  }
  return left;
}

}  // namespace ddsweep::ridge
