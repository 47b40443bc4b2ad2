// The inverse of K + U U' + shift for every leading part of the columns U, from two factorisations.
// With L L' = K + shift and V = inverse(L) U, Woodbury's identity gives
//
//   inverse(K + U U' + shift) = inverse(L') (I - V inverse(I + V'V) V') inverse(L),
//
// and the factor of I + V'V for fewer columns is a leading block of the factor for all.
#pragma once

#include "ddsweep/linalg/cholesky.hpp"
#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/kernel.hpp"

namespace ddsweep::linear::ridge {

class Band {
 public:
  /// For the widths from the kernel's to `widest`. False if a factorisation breaks down.
  bool factor(const Kernel& kernel, double shift, Index widest) {
    const Index samples = kernel.gram().size();
    if (base_.factor(kernel.gram(), samples, shift) < samples) return false;
    whitened_.resize(0, 0);  // so that the old and the new are never both held
    whitened_ = kernel.columns_up_to(widest);
    base_.forward(whitened_);
    Gram capacitance(whitened_.cols());
    capacitance.add_outer_products(whitened_.transpose());
    return capacitance_.factor(capacitance, capacitance.size(), 1) == capacitance.size();
  }

  /// For the kernel's width alone, in the kernel's own memory.
  bool factor_in_place(Kernel& kernel, double shift) {
    const Index samples = kernel.gram().size();
    return base_.factor_in_place(kernel.release(), samples, shift) == samples;
  }

  /// Applies the inverse with the first `count` added columns to x.
  void solve(Index count, View x) const {
    if (count == 0) return base_.solve(x);
    base_.forward(x);
    Matrix along = transpose_times(whitened_.leftCols(count), x);
    capacitance_.solve(along);
    x -= times(whitened_.leftCols(count), along);
    base_.backward(x);
  }

  /// The factor of I + V'V.
  [[nodiscard]] const Cholesky& capacitance() const { return capacitance_; }

  /// The base's inverse times U * combinations.
  [[nodiscard]] Matrix solve_added(ConstView combinations) const {
    Matrix solved = wide_product(whitened_, combinations);
    base_.backward(solved);
    return solved;
  }

 private:
  PanelCholesky base_;
  Matrix whitened_;
  PanelCholesky capacitance_;
};

}  // namespace ddsweep::linear::ridge
