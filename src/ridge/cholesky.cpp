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

void Cholesky::forward(View x) const {
  if (x.cols() <= kFewColumns) {
    substitute({lower_.data(), lower_.rows(), x.rows(), false}, x.data(), x.cols(), x.outerStride());
  } else {
    lower_.topLeftCorner(x.rows(), x.rows()).triangularView<Eigen::Lower>().solveInPlace(x);
  }
}

void Cholesky::backward(View x) const {
  if (x.cols() <= kFewColumns) {
    substitute({lower_.data(), lower_.rows(), x.rows(), true}, x.data(), x.cols(), x.outerStride());
  } else {
    lower_.topLeftCorner(x.rows(), x.rows()).transpose().triangularView<Eigen::Upper>().solveInPlace(x);
  }
}

}  // namespace ddsweep::ridge
