#pragma once

#include "ridge/gram.hpp"

namespace ddsweep::ridge {

/// L with L L' = G + shift. The factor of a leading block of G is the leading block of L, so each
/// solve works at the size of its argument.
class Cholesky {
 public:
  /// Factors the first `size` rows and columns of `gram`. Returns `size` or, if a dependent column
  /// breaks the factorisation, the size before that column, up to which the factor is good.
  Index factor(const Gram& gram, Index size, double shift);

  /// The factor of rows * rows' + shift without forming that product, which would square its
  /// condition number.
  void factor_by_qr(ConstView rows, double shift);

  /// The diagonal of the inverse of L L'.
  [[nodiscard]] Eigen::ArrayXd inverse_diagonal(Index size) const;

  /// x = inverse(L) x
  void forward(View x) const;
  /// x = inverse(L') x
  void backward(View x) const;
  /// Both in turn.
  void solve(View x) const;

 private:
  Triangle lower_;
};

}  // namespace ddsweep::ridge
