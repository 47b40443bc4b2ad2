#include "ddsweep/linalg/cholesky.hpp"

#include "ddsweep/linalg/qr.hpp"

namespace ddsweep {

void Cholesky::factor_by_qr(ConstView rows, double shift) {
  Columns upper = std::sqrt(shift) * Columns::Identity(rows.rows(), rows.rows());
  append_to_qr(upper, rows.transpose());
  assign(upper);
}

Index LapackCholesky::factor(const Gram& gram, Index size, double shift) {
  lower_ = Columns::NullaryExpr(size, size, [&](Index row, Index column) {
    return row < column ? 0 : gram.lower()(row, column) + (row == column ? shift : 0);
  });
  if (size == 0) return 0;
  const lapack_int failed =
      LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', lapack_size(size), lower_.data(), lapack_size(size));
  check_lapack(std::min(failed, 0), "a Cholesky factorisation");
  // LAPACK promises nothing of a factor that it could not finish.
  return failed == 0 ? size : factor(gram, failed - 1, shift);
}

Eigen::ArrayXd LapackCholesky::inverse_diagonal(Index size) const {
  Matrix inverse = Matrix::Identity(size, size);
  forward(inverse);
  return inverse.colwise().squaredNorm();
}

void LapackCholesky::substitute(char transpose, View x) const {
  if (x.size() == 0) return;
  Columns solved = x;
  const lapack_int size = lapack_size(x.rows());
  check_lapack(LAPACKE_dtrtrs(LAPACK_COL_MAJOR, 'L', transpose, 'N', size, lapack_size(x.cols()),
                              lower_.data(), lapack_size(lower_.rows()), solved.data(), size),
               "a triangular solve");
  x = solved;
}

}  // namespace ddsweep
