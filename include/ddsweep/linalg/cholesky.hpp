#pragma once

#include "ddsweep/linalg/gram.hpp"

namespace ddsweep {

/// L with L L' = G + shift. The factor of a leading block of G is the leading block of L, so each
/// solve works at the size of its argument, which must be within what was factored.
class Cholesky {
 public:
  virtual ~Cholesky() = default;

  /// Factors the first `size` rows and columns of `gram`. Returns `size` or, if a dependent column
  /// breaks the factorisation, the size before that column, up to which the factor is good.
  virtual Index factor(const Gram& gram, Index size, double shift) = 0;

  /// The factor of rows * rows' + shift without forming that product, which would square its
  /// condition number.
  void factor_by_qr(ConstView rows, double shift);

  /// The diagonal of the inverse of L L'.
  [[nodiscard]] virtual Eigen::ArrayXd inverse_diagonal(Index size) const = 0;

  /// x = inverse(L) x
  virtual void forward(View x) const = 0;
  /// x = inverse(L') x
  virtual void backward(View x) const = 0;
  /// Both in turn.
  virtual void solve(View x) const = 0;

 private:
  /// Takes L' as it is given.
  virtual void assign(const Columns& upper) = 0;
};

/// The fast one, which works on a Triangle's panels where they lie.
class PanelCholesky final : public Cholesky {
 public:
  Index factor(const Gram& gram, Index size, double shift) override;
  /// The same in the memory of the matrix itself.
  Index factor_in_place(Triangle lower, Index size, double shift);
  [[nodiscard]] Eigen::ArrayXd inverse_diagonal(Index size) const override;
  void forward(View x) const override;
  void backward(View x) const override;
  void solve(View x) const override;

 private:
  void assign(const Columns& upper) override;

  Triangle lower_;
};

/// The plain one, which the other is tested beside.
class LapackCholesky final : public Cholesky {
 public:
  Index factor(const Gram& gram, Index size, double shift) override;
  [[nodiscard]] Eigen::ArrayXd inverse_diagonal(Index size) const override;
  void forward(View x) const override { substitute('N', x); }
  void backward(View x) const override { substitute('T', x); }
  void solve(View x) const override {
    forward(x);
    backward(x);
  }

 private:
  void assign(const Columns& upper) override { lower_ = upper.transpose(); }
  void substitute(char transpose, View x) const;

  Columns lower_;
};

}  // namespace ddsweep
