// With F = U S V', dropping the singular values below s0 * max(samples, width) * eps:
//
//   fit = V (s / (s^2 + penalty)) U' z,    pull = p - V (s^2 / (s^2 + penalty)) V' p.
#include "ridge/svd.hpp"

#include <limits>

#include "ddsweep/core/error.hpp"
#include "ridge/qr.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {

Svd::Svd(Columns matrix, Vectors vectors, Index full_height)
    : values(std::min(matrix.rows(), matrix.cols())) {
  if (!matrix.allFinite()) fail("the features overflow; scale the inputs");
  const bool full = vectors == Vectors::kAllLeft && matrix.rows() > matrix.cols();
  const bool none = vectors == Vectors::kNone;
  left.resize(matrix.rows(), none ? 1 : full ? matrix.rows() : values.size());
  right.resize(values.size(), none ? 1 : matrix.cols());
  const lapack_int rows = lapack_size(matrix.rows());
  const int status =
      LAPACKE_dgesdd(LAPACK_COL_MAJOR,
                     none   ? 'N'
                     : full ? 'A'
                            : 'S',
                     rows, lapack_size(matrix.cols()), matrix.data(), rows, values.data(),
                     left.data(), rows, right.data(), lapack_size(right.rows()));
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (status != 0) fail("the SVD at width {} failed with LAPACK status {}", matrix.cols(), status);
  rank = (values > values[0] * real(std::max({full_height, matrix.rows(), matrix.cols()})) *
                       std::numeric_limits<double>::epsilon())
             .count();
}

namespace {

// `features` and `targets` are the problem's own, or both rotated alike.
void solve_rotated(const Problem& problem, const Request& request, Columns features,
                   ConstView targets, Sink& sink) {
  const Index width = request.width;
  const auto [values, left, right, rank] =
      Svd(std::move(features), Svd::Vectors::kThin, problem.samples());
  const auto kept = values.head(rank);
  const Matrix anchor = problem.anchor_sides(width).rightCols(problem.pulls());
  const Matrix targets_along = left.leftCols(rank).transpose() * targets;
  const Matrix anchor_along = right.topRows(rank) * anchor;

  for (const double penalty : request.penalties) {
    const Eigen::ArrayXd inverse = (kept.square() + penalty).inverse();
    // At full rank nothing of p lies outside V, and this form has no cancellation.
    const Eigen::ArrayXd pulled =
        rank == width ? (penalty * inverse).eval() : -kept.square() * inverse;
    Matrix along(rank, problem.sides());
    along << (kept * inverse).matrix().asDiagonal() * targets_along,
        pulled.matrix().asDiagonal() * anchor_along;
    Matrix weights = right.topRows(rank).transpose() * along;
    if (rank < width) weights.rightCols(problem.pulls()) += anchor;
    sink.add({problem.samples(), width, penalty, weights});
  }
}

// The triangular factor of [F | z], whose leading blocks are those of the narrower F.
Columns qr_with_targets(const Problem& problem, Index width) {
  const Index size = width + problem.targets.cols();
  Columns upper = Columns::Zero(size, size);
  problem.source.for_each_tile(0, problem.samples(), width, [&](Index row, ConstView features) {
    Columns rows(features.rows(), size);
    rows << features, problem.targets.middleRows(row, features.rows());
    append_to_qr(upper, std::move(rows));
  });
  return upper;
}

}  // namespace

void solve_by_svd(const Problem& problem, Requests requests, Sink& sink) {
  if (requests.empty() || sink.stopping()) return;
  const auto [narrow, wide] = split_at(requests, problem.samples());
  const Columns upper = narrow.empty() ? Columns() : qr_with_targets(problem, narrow.back().width);
  for (const Request& request : narrow) {
    if (sink.stopping()) return;
    solve_rotated(problem, request, upper.topLeftCorner(request.width, request.width),
                  upper.topRightCorner(request.width, problem.targets.cols()), sink);
  }
  for (const Request& request : wide) {
    if (sink.stopping()) return;
    solve_rotated(problem, request, problem.features().leftCols(request.width), problem.targets,
                  sink);
  }
}

}  // namespace ddsweep::ridge
