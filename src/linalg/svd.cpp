#include "ddsweep/linalg/svd.hpp"

#include <limits>

#include "ddsweep/linalg/lapack.hpp"
#include "linalg/reductions.hpp"

namespace ddsweep {

Svd::Svd(const Eigen::Ref<Columns>& square, Index longer_side)
    : reflectors_(square),
      left_scales_(square.rows()),
      right_scales_(square.rows()),
      rotations_(reduce()),
      cut_(rotations_.values().abs().maxCoeff() * real(longer_side) *
           std::numeric_limits<double>::epsilon()),
      values_((rotations_.values().abs() > cut_).select(rotations_.values(), 0)) {}

Bidiagonal Svd::reduce() {
  if (!reflectors_.allFinite()) fail("the features overflow; scale the inputs");
  return bidiagonalise(reflectors_, left_scales_, right_scales_);
}

void Svd::apply_reflectors(char which, char transpose, Columns& x) const {
  const lapack_int size = lapack_size(x.rows());
  check_lapack(LAPACKE_dormbr(LAPACK_COL_MAJOR, which, 'L', transpose, size, lapack_size(x.cols()),
                              size, reflectors_.data(), lapack_size(reflectors_.outerStride()),
                              (which == 'Q' ? left_scales_ : right_scales_).data(), x.data(), size),
               "an SVD");
}

Matrix Svd::along_left(Columns x) const {
  apply_reflectors('Q', 'T', x);
  Matrix rotated = x;
  rotations_.apply_left_transposed(rotated);
  return rotated;
}

Columns Svd::from_right(Matrix x) const {
  rotations_.apply_right(x);
  Columns reflected = x;
  apply_reflectors('P', 'N', reflected);
  return reflected;
}

}  // namespace ddsweep
