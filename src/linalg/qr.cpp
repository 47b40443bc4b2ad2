#include "ddsweep/linalg/qr.hpp"

namespace ddsweep {

Qr::Qr(Eigen::Ref<Columns> tall) : factors_(tall), scales_(tall.cols()) {
  if (!tall.allFinite()) fail("the features overflow; scale the inputs");
  check_lapack(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, lapack_size(tall.rows()), lapack_size(tall.cols()),
                              tall.data(), lapack_size(tall.outerStride()), scales_.data()),
               "a QR factorisation");
}

Columns Qr::from_basis(const Columns& x) const {
  Columns product = Columns::Zero(factors_.rows(), x.cols());
  product.topRows(x.rows()) = x;
  const lapack_int rows = lapack_size(product.rows());
  check_lapack(
      LAPACKE_dormqr(LAPACK_COL_MAJOR, 'L', 'N', rows, lapack_size(x.cols()),
                     lapack_size(factors_.cols()), factors_.data(),
                     lapack_size(factors_.outerStride()), scales_.data(), product.data(), rows),
      "a QR factorisation");
  return product;
}

void Qr::form_basis() && {
  const lapack_int columns = lapack_size(factors_.cols());
  check_lapack(LAPACKE_dorgqr(LAPACK_COL_MAJOR, lapack_size(factors_.rows()), columns, columns,
                              factors_.data(), lapack_size(factors_.outerStride()), scales_.data()),
               "a QR factorisation");
}

}  // namespace ddsweep
