// With G = F'F:  (G + penalty) [fit | anchor_part] = [F'z | penalty p].
//
// One factorisation at the largest width serves every width, and so does the forward substitution,
// because both have the smaller problems as leading blocks.
#pragma once

#include "ddsweep/linalg/cholesky.hpp"
#include "ddsweep/linear/problem.hpp"

namespace ddsweep::linear::ridge {

/// G and F'z, as sums over the examples so far.
class NormalEquations {
 public:
  NormalEquations(const Problem& problem, Index width)
      : gram_(width),
        fit_rhs_(Matrix::Zero(width, problem.targets.cols())),
        target_squares_(Eigen::RowVectorXd::Zero(problem.targets.cols())),
        outputs_(problem.outputs) {}

  /// Adds the examples of `problem` that follow those that it has.
  void include(const Problem& problem);

  [[nodiscard]] const Gram& gram() const { return gram_; }
  [[nodiscard]] const Matrix& fit_rhs() const { return fit_rhs_; }

  /// Whether weights with this relative error give accurate losses. `explained` is the part of
  /// each target's sum of squares that is not in its residual.
  [[nodiscard]] bool keeps_losses(double error, const Eigen::RowVectorXd& explained) const;

 private:
  Gram gram_;
  Matrix fit_rhs_;
  Eigen::RowVectorXd target_squares_;
  Index outputs_;
  Index samples_ = 0;
};

/// Those equations for one penalty, after forward substitution.
class PrimalFactor {
 public:
  explicit PrimalFactor(const NormalEquations& equations) : equations_(equations) {}

  /// Factors up to `width`, or as far towards it as it can.
  void factor(const Problem& problem, Index width, double penalty);

  [[nodiscard]] const Cholesky& cholesky() const { return cholesky_; }
  [[nodiscard]] Index width() const { return forward_solved_.rows(); }

  /// inverse(L) [F'z | penalty p], for the anchor stream as drawn, not yet of unit norm.
  [[nodiscard]] ConstView forward_solved() const;

  struct Solved {
    Matrix weights;  ///< likewise unscaled
    double error;
    bool is_accurate;  ///< the weights and the losses too
  };
  /// `width` must be within the factor.
  [[nodiscard]] Solved solve(Index width) const;

  /// Whether this relative error in a solution leaves its losses accurate.
  [[nodiscard]] bool keeps_losses(double error, const Matrix& weights) const;

  /// How far the doubt about F moves the weights, for each unit of root mean square residual.
  [[nodiscard]] double sensitivity(const Problem& problem, Index width) const;

  /// The error that `solve` would give; infinite past the factor's end.
  [[nodiscard]] double error_at(Index width) const;

 private:
  const NormalEquations& equations_;
  PanelCholesky cholesky_;
  Matrix forward_solved_;  // with the probes
  double penalty_ = 0;
  double aim_ = 0;  // for the error
};

}  // namespace ddsweep::linear::ridge
