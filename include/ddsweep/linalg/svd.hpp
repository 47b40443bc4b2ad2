#pragma once

#include "ddsweep/linalg/bidiagonal.hpp"

namespace ddsweep {

/// square = U S V', with U and V left as the reflectors and rotations that define them. That takes
/// almost no memory beside the matrix, where LAPACK's dgesdd needs five times as much, and a
/// workspace whose size overflows past 23,000 rows.
class Svd {
 public:
  /// Overwrites `square`, which must outlive this. It is the triangular factor of a matrix whose
  /// longer side is `longer_side`.
  Svd(const Eigen::Ref<Columns>& square, Index longer_side);

  /// In no order, and of either sign. Those no larger than `cut` are zero.
  [[nodiscard]] const Eigen::ArrayXd& values() const { return values_; }
  /// The largest value * longer_side * eps.
  [[nodiscard]] double cut() const { return cut_; }
  [[nodiscard]] Index rank() const { return (values_ != 0).count(); }
  /// 1 / (value^2 + penalty), and zero for the values that are zero.
  [[nodiscard]] Eigen::ArrayXd inverse_squares(double penalty) const {
    return (values_ != 0).select((values_.square() + penalty).inverse(), 0);
  }

  /// U' x
  [[nodiscard]] Matrix along_left(Columns x) const;
  /// V x
  [[nodiscard]] Columns from_right(Matrix x) const;

 private:
  Bidiagonal reduce();
  void apply_reflectors(char which, char transpose, Columns& x) const;

  Eigen::Ref<Columns> reflectors_;
  Eigen::ArrayXd left_scales_;
  Eigen::ArrayXd right_scales_;
  BidiagonalSvd rotations_;
  double cut_;
  Eigen::ArrayXd values_;
};

}  // namespace ddsweep
