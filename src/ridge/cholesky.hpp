#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::ridge {

/// L with L L' = G + shift. The factor of a leading block of G is the leading block of L, so each
/// solve works at the size of its argument.
class Cholesky {
 public:
  /// Factors the first `size` rows and columns of `gram`, reading its lower triangle. Returns
  /// `size` or, if the matrix is not positive definite, the size of the block that seemed to be;
  /// the factor is then unusable.
  Index factor(const Columns& gram, Index size, double shift);

  /// Factors at the largest of the ascending `sizes` that it can, and returns it, or 0. A dependent
  /// column breaks the factorisation, but not the sizes before it.
  Index factor_most(const Columns& gram, std::span<const Index> sizes, double shift);

  /// The factor of rows * rows' + shift without forming that product, which would square its
  /// condition number.
  void factor_by_qr(ConstView rows, double shift);

  /// The diagonal of the inverse of L L'. The factor is unusable afterwards.
  Eigen::ArrayXd into_inverse_diagonal(Index size);

  /// x = inverse(L) x
  void forward(View x) const;
  /// x = inverse(L') x
  void backward(View x) const;
  void solve(View x) const {
    forward(x);
    backward(x);
  }

 private:
  Columns lower_;
};

/// Adds vectors * vectors' to the lower triangle of `gram`.
template <typename Vectors>
void add_outer_products(Columns& gram, const Vectors& vectors) {
  if (vectors.cols() > 0) gram.selfadjointView<Eigen::Lower>().rankUpdate(vectors);
}

inline Columns zero_gram(Index size) {
  auto gram = large_matrix<Columns>(size, size);
  gram.triangularView<Eigen::Lower>().setZero();
  return gram;
}

inline double rms_diagonal(const Columns& gram, Index size) {
  return gram.diagonal().head(size).stableNorm() / std::sqrt(real(size));
}

}  // namespace ddsweep::ridge
