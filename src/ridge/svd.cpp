// With F = U S V', dropping the singular values below s0 * max(samples, width) * eps:
//
//   fit = V (s / (s^2 + penalty)) U' z,    pull = p - V (s^2 / (s^2 + penalty)) V' p.
#include <limits>

#include "ddsweep/core/error.hpp"
#include "ridge/lapack.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {

void solve_by_svd(const Problem& problem, const Request& request, Sink& sink) {
  const Index width = request.width;
  const Index samples = problem.samples();
  const Index size = std::min(samples, width);
  Columns features = problem.features.leftCols(width);
  if (!features.allFinite()) fail("the features overflow; scale the inputs");
  Eigen::ArrayXd values(size);
  Columns left(samples, size);
  Columns right(size, width);
  const int status = LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', lapack_size(samples), lapack_size(width),
                                    features.data(), lapack_size(samples), values.data(),
                                    left.data(), lapack_size(samples), right.data(), lapack_size(size));
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (status != 0) fail("the SVD at width {} failed with LAPACK status {}", width, status);

  const double cut = values[0] * real(std::max(samples, width)) * std::numeric_limits<double>::epsilon();
  const Index rank = (values > cut).count();
  const auto kept = values.head(rank);
  const Matrix anchor = problem.anchor_sides(width).rightCols(problem.pulls());
  const Matrix targets_along = left.leftCols(rank).transpose() * problem.targets;
  const Matrix anchor_along = right.topRows(rank) * anchor;

  for (const double penalty : request.penalties) {
    const Eigen::ArrayXd inverse = (kept.square() + penalty).inverse();
    // At full rank nothing of p lies outside V, and this form has no cancellation.
    const Eigen::ArrayXd pulled = rank == width ? (penalty * inverse).eval() : -kept.square() * inverse;
    Matrix along(rank, problem.sides());
    along << (kept * inverse).matrix().asDiagonal() * targets_along,
        pulled.matrix().asDiagonal() * anchor_along;
    Matrix weights = right.topRows(rank).transpose() * along;
    if (rank < width) weights.rightCols(problem.pulls()) += anchor;
    sink.add({width, penalty, weights});
  }
}

}  // namespace ddsweep::ridge
