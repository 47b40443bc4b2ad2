// With G = F'F:  (G + penalty) [fit | pull] = [F'z | penalty p].
//
// One factorisation at the largest width serves every width, and so does the forward substitution,
// because both have the smaller problems as leading blocks.
#pragma once

#include "ridge/cholesky.hpp"
#include "ridge/problem.hpp"

namespace ddsweep::ridge {

/// G and F'z, as sums over the examples so far.
class NormalEquations {
 public:
  NormalEquations(const Problem& problem, Index width)
      : gram_(width), fit_sides_(Matrix::Zero(width, problem.targets.cols())) {}

  /// Adds the examples of `problem` that follow those that it has.
  void include(const Problem& problem);

  [[nodiscard]] const Gram& gram() const { return gram_; }
  [[nodiscard]] const Matrix& fit_sides() const { return fit_sides_; }

 private:
  Gram gram_;
  Matrix fit_sides_;
  Index samples_ = 0;
};

/// Those equations for one penalty, solved halfway.
class PrimalFactor {
 public:
  explicit PrimalFactor(const NormalEquations& equations) : equations_(equations) {}

  /// Factors up to `width`, or as far towards it as it can.
  void factor(const Problem& problem, Index width, double penalty);

  [[nodiscard]] const Cholesky& cholesky() const { return cholesky_; }
  [[nodiscard]] Index width() const { return halfway_.rows(); }

  /// inverse(L) [F'z | penalty p], for the anchor stream as drawn, not yet of unit norm.
  [[nodiscard]] ConstView halfway() const;

  struct Solved {
    Matrix weights;  ///< likewise unscaled
    double error;
  };
  [[nodiscard]] Solved solve(Index width) const;

  /// The error that `solve` would give; infinite past the factor's end.
  [[nodiscard]] double error_at(Index width) const;

 private:
  const NormalEquations& equations_;
  Cholesky cholesky_;
  Matrix halfway_;  // with the probes
};

}  // namespace ddsweep::ridge
