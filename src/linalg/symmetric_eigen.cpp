#include "ddsweep/linalg/symmetric_eigen.hpp"

#include "ddsweep/linalg/lapack.hpp"
#include "ddsweep/linalg/wide_product.hpp"
#include "linalg/reductions.hpp"

namespace ddsweep {

SymmetricEigen::SymmetricEigen(Columns matrix)
    : reflectors_(std::move(matrix)),
      scales_(reflectors_.rows()),

      vectors_(large_matrix<Columns>(reflectors_.rows(), reflectors_.rows())) {
  constexpr Index kLargest = 46'000;  // past which the size of LAPACK's workspace overflows
  if (reflectors_.rows() > kLargest) {
    fail("an eigendecomposition can have at most {} rows", kLargest);
  }
  const lapack_int size = lapack_size(reflectors_.rows());
  auto [diagonal, beside] = tridiagonalise(reflectors_, scales_);
  values_ = std::move(diagonal);
  check_lapack(LAPACKE_dstedc(LAPACK_COL_MAJOR, 'I', size, values_.data(), beside.data(),
                              vectors_.data(), size),
               "the eigendecomposition");
}

void SymmetricEigen::reflect(char transpose, Columns& x) const {
  constexpr Index kBlock = 64;
  const lapack_int size = lapack_size(x.rows());
  Eigen::ArrayXd work(kBlock * (x.cols() + 2 * kBlock));
  check_lapack(LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'L', 'L', transpose, size,
                                   lapack_size(x.cols()), reflectors_.data(), size, scales_.data(),
                                   x.data(), size, work.data(), lapack_size(work.size())),
               "applying reflectors");
}

Columns SymmetricEigen::to_basis(Columns x) const {
  reflect('T', x);
  return wide_product<Columns>(vectors_.transpose(), x);
}

Columns SymmetricEigen::from_basis(const Columns& x) const {
  auto result = wide_product<Columns>(vectors_, x);
  reflect('N', result);
  return result;
}

}  // namespace ddsweep
