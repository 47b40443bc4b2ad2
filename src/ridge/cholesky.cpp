#include "ridge/cholesky.hpp"

#include "ridge/lapack.hpp"
#include "ridge/substitution.hpp"

namespace ddsweep::ridge {
namespace {

// BLAS repacks all of L for each call, which pays only when many columns share the packing.
constexpr Index kFewColumns = 72;

}  // namespace

Index Cholesky::factor(const Columns& gram, Index size, double shift) {
  if (lower_.rows() < size) lower_ = large_matrix<Columns>(size, size);
  for (Index j = 0; j < size; ++j) {
    lower_.col(j).segment(j, size - j) = gram.col(j).segment(j, size - j);
    lower_(j, j) += shift;
  }
  const int failed_at = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', lapack_size(size), lower_.data(),
                                            lapack_size(lower_.rows()));
  return failed_at == 0 ? size : failed_at - 1;
}

Index Cholesky::factor_most(const Columns& gram, std::span<const Index> sizes, double shift) {
  while (!sizes.empty()) {
    const Index reached = factor(gram, sizes.back(), shift);
    if (reached == sizes.back()) return reached;
    sizes = {sizes.begin(), std::ranges::upper_bound(sizes, reached)};
  }
  return 0;
}

void Cholesky::factor_by_qr(ConstView rows, double shift) {
  const lapack_int size = lapack_size(rows.rows());
  const lapack_int block = std::min(size, 96);
  Columns below = rows.transpose();
  Columns reflectors(block, size);
  lower_ = std::sqrt(shift) * Columns::Identity(size, size);
  if (LAPACKE_dtpqrt(LAPACK_COL_MAJOR, lapack_size(below.rows()), size, 0, block, lower_.data(),
                     size, below.data(), lapack_size(below.rows()), reflectors.data(),
                     block) != 0) {
    lower_.setZero();  // whose solutions nobody trusts
  }
  lower_.transposeInPlace();
}

Eigen::ArrayXd Cholesky::into_inverse_diagonal(Index size) {
  LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'L', 'N', lapack_size(size), lower_.data(),
                      lapack_size(lower_.rows()));
  return Eigen::ArrayXd::NullaryExpr(
      size, [&](Index j) { return lower_.col(j).segment(j, size - j).squaredNorm(); });
}

void Cholesky::forward(View x) const {
  if (x.cols() <= kFewColumns) {
    substitute({lower_.data(), lower_.rows(), x.rows(), false}, x.data(), x.cols(),
               x.outerStride());
  } else {
    lower_.topLeftCorner(x.rows(), x.rows()).triangularView<Eigen::Lower>().solveInPlace(x);
  }
}

void Cholesky::backward(View x) const {
  if (x.cols() <= kFewColumns) {
    substitute({lower_.data(), lower_.rows(), x.rows(), true}, x.data(), x.cols(), x.outerStride());
  } else {
    lower_.topLeftCorner(x.rows(), x.rows())
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace(x);
  }
}

}  // namespace ddsweep::ridge
