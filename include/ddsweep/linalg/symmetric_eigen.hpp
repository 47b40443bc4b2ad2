#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep {

/// A = Q diag(values) Q', with Q left as LAPACK's reflectors times the eigenvectors of a
/// tridiagonal matrix. Multiplying the two out would cost as much again.
class SymmetricEigen {
 public:
  /// Reads the lower triangle.
  explicit SymmetricEigen(Columns matrix);

  /// The most that it holds: the reflectors, the eigenvectors and LAPACK's workspace.
  static double bytes(Index size) { return 3 * sizeof(double) * real(size) * real(size); }

  /// Ascending.
  [[nodiscard]] const Eigen::ArrayXd& values() const { return values_; }

  /// Q' x
  [[nodiscard]] Columns to_basis(Columns x) const;
  /// Q x
  [[nodiscard]] Columns from_basis(const Columns& x) const;

 private:
  Columns reflectors_;
  Eigen::ArrayXd scales_;
  Eigen::ArrayXd values_;
  Columns vectors_;
};

/// The eigenvalues of a positive semidefinite matrix, in no order, of which it reads the lower
/// triangle. It replaces x by Q' x. For a few columns that needs no eigenvectors, and so a third of
/// the memory.
Eigen::ArrayXd eigenvalues_along(Columns matrix, Columns& x);

}  // namespace ddsweep
