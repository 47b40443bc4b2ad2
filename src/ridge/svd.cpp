// With F = U S V', dropping the singular values below s0 * max(samples, width) * eps:
//
//   fit = V (s / (s^2 + penalty)) U' z,    pull = p - V (s^2 / (s^2 + penalty)) V' p.
#include "ridge/svd.hpp"

#include <limits>

#include "ddsweep/core/error.hpp"
#include "ridge/lapack.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {

Svd::Svd(ConstView matrix, Vectors vectors) : values(std::min(matrix.rows(), matrix.cols())) {
  if (!matrix.allFinite()) fail("the features overflow; scale the inputs");
  const bool full = vectors == Vectors::kAllLeft && matrix.rows() > matrix.cols();
  const bool none = vectors == Vectors::kNone;
  Columns work = matrix;
  left.resize(matrix.rows(), none ? 1 : full ? matrix.rows() : values.size());
  right.resize(values.size(), none ? 1 : matrix.cols());
  const lapack_int rows = lapack_size(matrix.rows());
  const int status =
      LAPACKE_dgesdd(LAPACK_COL_MAJOR,
                     none   ? 'N'
                     : full ? 'A'
                            : 'S',
                     rows, lapack_size(matrix.cols()), work.data(), rows, values.data(),
                     left.data(), rows, right.data(), lapack_size(right.rows()));
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (status != 0) fail("the SVD at width {} failed with LAPACK status {}", matrix.cols(), status);
  rank = (values > values[0] * real(std::max(matrix.rows(), matrix.cols())) *
                       std::numeric_limits<double>::epsilon())
             .count();
}

void solve_by_svd(const Problem& problem, const Request& request, Sink& sink) {
  const Index width = request.width;
  const auto [values, left, right, rank] =
      Svd(problem.features.leftCols(width), Svd::Vectors::kThin);
  const auto kept = values.head(rank);
  const Matrix anchor = problem.anchor_sides(width).rightCols(problem.pulls());
  const Matrix targets_along = left.leftCols(rank).transpose() * problem.targets;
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
    sink.add({width, penalty, weights});
  }
}

}  // namespace ddsweep::ridge
