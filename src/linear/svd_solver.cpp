// With F = U S V', dropping the singular values below s0 * max(samples, width) * eps:
//
//   weights = [0 | p] + V (S gains) U' [z | -F p].
//
// A QR factorisation first makes F square.
#include "ddsweep/linear/svd_solver.hpp"

#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linalg/qr.hpp"
#include "ddsweep/linalg/svd.hpp"

namespace ddsweep::linear {
namespace {

// Enough to share the cost of running the rotations again, and few enough to take little memory.
constexpr Index kColumnsAtOnce = 240;

// Its gains include one factor of S.
Filter filter_for(const Svd& svd, FilterOf filter_of, double penalty) {
  const auto [gains, keeps] = filter_of(svd.values().square(), penalty);
  return {(svd.values() != 0).select(svd.values() * gains, 0),
          (svd.values() != 0).select(keeps, 1)};
}

// Whether it fits all that the features can.
bool is_exact(const Svd& svd, const Filter& filter) {
  return (svd.values() == 0 || filter.keeps < 1e-20).all();
}

// Calls take(penalty, V * coordinates(penalty)) for each penalty.
void for_each_penalty(const Svd& svd, std::span<const double> penalties, Index rhs_count,
                      const std::function<Matrix(double)>& coordinates,
                      const std::function<void(double, const Columns&)>& take) {
  while (!penalties.empty()) {
    const Index count = std::min(ceil_div(kColumnsAtOnce, rhs_count), std::ssize(penalties));
    Matrix all(svd.values().size(), count * rhs_count);
    for (Index i = 0; i < count; ++i) {
      all.middleCols(i * rhs_count, rhs_count) = coordinates(penalties[i]);
    }
    const Columns solved = svd.from_right(std::move(all));
    for (Index i = 0; i < count; ++i) {
      take(penalties[i], solved.middleCols(i * rhs_count, rhs_count));
    }
    penalties = penalties.subspan(count);
  }
}

// `square` and `targets` are the problem's own, rotated alike. `square` is overwritten.
void solve_narrow(const Problem& problem, const Request& request, const Eigen::Ref<Columns>& square,
                  const Columns& targets, FilterOf filter_of, Sink& sink) {
  const Matrix anchor = problem.anchor_rhs(request.width);
  Columns rhs = -square * anchor;
  rhs.leftCols(targets.cols()) = targets;
  const Svd svd(square, problem.samples());
  const Matrix along = svd.along_left(std::move(rhs));
  // Where little of p is left, that little is computed, and not the difference.
  const auto anchor_fades = [&](double penalty) {
    return (filter_for(svd, filter_of, penalty).keeps < 0.5).all();
  };
  const auto coordinates = [&](double penalty) {
    const auto [gains, keeps] = filter_for(svd, filter_of, penalty);
    Matrix scaled = gains.matrix().asDiagonal() * along;
    if (anchor_fades(penalty)) {
      scaled.rightCols(problem.anchor_count()) =
          (-keeps / svd.values()).matrix().asDiagonal() * along.rightCols(problem.anchor_count());
    }
    return scaled;
  };
  for_each_penalty(svd, request.penalties, problem.rhs_count(), coordinates,
                   [&](double penalty, Matrix weights) {
                     if (!anchor_fades(penalty)) weights += anchor;
                     sink.add({problem.samples(), request.width, penalty, Solver::kSvd, weights});
                   });
}

void solve_wide(const Problem& problem, const Request& request, FilterOf filter_of, Sink& sink) {
  const Matrix anchor = problem.anchor_rhs(request.width);
  const Matrix rhs = problem.dual_rhs(request.width);
  std::vector<Matrix> solutions;
  std::vector<bool> interpolates;
  problem.source.lend(problem.samples(), request.width, [&](View features) {
    const Qr qr(features.transpose());
    Columns square = qr.upper();
    square.transposeInPlace();
    const Svd svd(square, request.width);
    const Matrix along = svd.along_left(rhs);
    const auto coordinates = [&](double penalty) {
      const Filter filter = filter_for(svd, filter_of, penalty);
      interpolates.push_back(is_exact(svd, filter) && (svd.values() != 0).all());
      Matrix x = filter.gains.matrix().asDiagonal() * along;
      // The SVD rounds every sample as the largest one. The QR factor does not, so it corrects x.
      if (is_exact(svd, filter)) {
        const Columns residual = rhs - qr.upper_transposed_times(svd.from_right(x));
        x += filter.gains.matrix().asDiagonal() * svd.along_left(residual);
      }
      return x;
    };
    for_each_penalty(svd, request.penalties, problem.rhs_count(), coordinates,
                     [&](double /*penalty*/, const Columns& x) {
                       solutions.emplace_back(anchor + qr.from_basis(x));
                     });
  });
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    Solution solution{problem.samples(), request.width, request.penalties[i], Solver::kSvd,
                      solutions[i]};
    // The fit is then exact, and a product with large weights would show only its own rounding.
    if (interpolates[i]) solution.train_outputs = problem.target_rhs();
    sink.add(solution);
  }
}

}  // namespace

Columns qr_with_targets(const Problem& problem, Index width) {
  const Index size = width + problem.targets.cols();
  Columns upper = Columns::Zero(size, size);
  problem.source.for_each_tile(0, problem.samples(), width, [&](Index row, ConstView features) {
    Matrix rows(features.rows(), size);
    rows << features, problem.targets.middleRows(row, features.rows());
    append_to_qr(upper, rows);
  });
  return upper;
}

void solve_by_svd(const Problem& problem, Requests requests, Sink& sink, FilterOf filter_of) {
  const auto [narrow, wide] = split_at(requests, problem.samples());
  if (!narrow.empty()) {
    Columns upper = qr_with_targets(problem, narrow.back().width);
    for (const Request& request : narrow) {
      auto square = upper.topLeftCorner(request.width, request.width);
      const Columns targets = upper.topRightCorner(request.width, problem.targets.cols());
      // No other width needs the widest one's factor afterwards.
      Columns copy;
      if (&request != &narrow.back()) copy = square;
      solve_narrow(problem, request, copy.size() > 0 ? Eigen::Ref<Columns>(copy) : square, targets,
                   filter_of, sink);
    }
  }
  for (const Request& request : wide) {
    // No plan reserves the features for this, if they are not held, since it is seldom needed.
    const double bytes =
        sizeof(double) * real(problem.samples()) * real(request.width + problem.samples());
    const auto solve = [&] { solve_wide(problem, request, filter_of, sink); };
    if (problem.source.held().rows() >= problem.samples()) {
      solve();
      continue;
    }
    if (with_unplanned_memory(bytes, solve)) continue;
    for (const double penalty : request.penalties) {
      sink.give_up(problem.samples(), request.width, penalty, lacks_room_for("an SVD", bytes));
    }
  }
}

}  // namespace ddsweep::linear
