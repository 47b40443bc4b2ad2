#include "ddsweep/linalg/symmetric_eigen.hpp"

#include <limits>

#include "ddsweep/linalg/lapack.hpp"
#include "ddsweep/linalg/wide_product.hpp"
#include "linalg/reductions.hpp"

namespace ddsweep {

namespace {

void reflect(const Columns& reflectors, const Eigen::ArrayXd& scales, char transpose, Columns& x) {
  constexpr Index kBlock = 64;
  const lapack_int size = lapack_size(x.rows());
  Eigen::ArrayXd work(kBlock * (x.cols() + 2 * kBlock));
  check_lapack(LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'L', 'L', transpose, size,
                                   lapack_size(x.cols()), reflectors.data(), size, scales.data(),
                                   x.data(), size, work.data(), lapack_size(work.size())),
               "applying reflectors");
}

}  // namespace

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

Columns SymmetricEigen::to_basis(Columns x) const {
  reflect(reflectors_, scales_, 'T', x);
  return wide_product<Columns>(vectors_.transpose(), x);
}

Columns SymmetricEigen::from_basis(const Columns& x) const {
  auto result = wide_product<Columns>(vectors_, x);
  reflect(reflectors_, scales_, 'N', result);
  return result;
}

// The tridiagonal matrix, shifted past its rounding, is B B' for a bidiagonal B. The left singular
// vectors of B are its eigenvectors, and LAPACK applies those without forming them.
Eigen::ArrayXd eigenvalues_along(Columns matrix, Columns& x) {
  constexpr double kShift = 1e-12;
  const lapack_int size = lapack_size(matrix.rows());
  Eigen::ArrayXd scales(size);
  auto [diagonal, beside] = tridiagonalise(matrix, scales);
  reflect(matrix, scales, 'T', x);
  const double shift = kShift * diagonal.abs().maxCoeff() + std::numeric_limits<double>::min();
  diagonal += shift;
  check_lapack(LAPACKE_dpttrf(size, diagonal.data(), beside.data()), "the eigendecomposition");
  diagonal = diagonal.sqrt();
  beside *= diagonal;
  check_lapack(
      LAPACKE_dbdsqr(LAPACK_COL_MAJOR, 'L', size, 0, 0, lapack_size(x.cols()), diagonal.data(),
                     beside.data(), nullptr, 1, nullptr, 1, x.data(), size),
      "the eigendecomposition");
  return (diagonal.square() - shift).max(0);
}

}  // namespace ddsweep
