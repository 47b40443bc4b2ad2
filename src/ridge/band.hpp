// The inverse of K + U U' + shift for every leading part of the columns U, from two factorisations.
// With L L' = K + shift and V = inverse(L) U, Woodbury's identity gives
//
//   inverse(K + U U' + shift) = inverse(L') (I - V inverse(I + V'V) V') inverse(L),
//
// and the factor of I + V'V for fewer columns is a leading block of the factor for all.
#pragma once

#include "ridge/cholesky.hpp"

namespace ddsweep::ridge {

class Band {
 public:
  /// False if a factorisation breaks down.
  bool factor(const Columns& kernel, double shift, ConstView added) {
    if (base_.factor(kernel, kernel.rows(), shift) < kernel.rows()) return false;
    whitened_ = added;
    if (added.cols() == 0) return true;
    base_.forward(whitened_);
    Columns capacitance = zero_gram(added.cols());
    add_outer_products(capacitance, whitened_.transpose());
    return capacitance_.factor(capacitance, added.cols(), 1) == added.cols();
  }

  /// Applies the inverse with the first `count` added columns to x.
  void solve(Index count, View x) const {
    base_.forward(x);
    if (count > 0) {
      Matrix along = whitened_.leftCols(count).transpose() * x;
      capacitance_.solve(along);
      x.noalias() -= whitened_.leftCols(count) * along;
    }
    base_.backward(x);
  }

  /// The factor of I + V'V.
  [[nodiscard]] const Cholesky& capacitance() const { return capacitance_; }

  /// The base's inverse times U * combinations.
  [[nodiscard]] Matrix solve_added(ConstView combinations) const {
    Matrix solved = whitened_ * combinations;
    base_.backward(solved);
    return solved;
  }

 private:
  Cholesky base_;
  Matrix whitened_;
  Cholesky capacitance_;
};

}  // namespace ddsweep::ridge
