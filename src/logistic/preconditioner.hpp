#pragma once

#include <vector>

#include "ddsweep/linalg/cholesky.hpp"

namespace ddsweep::linear::logistic {

/// The inverse of the Hessian's block for each class, F' diag(curvatures) F + shift, from only the
/// examples that matter to it. Near separation those are few, and Woodbury's identity then makes a
/// block as small as their number.
class Preconditioner {
 public:
  /// The most that the factors of one may hold, unless the features take more.
  static constexpr double kBytes = 200e6;

  /// Chooses the examples. `squares` are the squared norms of the rows of the features.
  Preconditioner(ConstView features, const Eigen::VectorXd& squares, Matrix curvatures,
                 double shift);

  /// Of `factor`, in operations.
  [[nodiscard]] double cost() const;
  void factor();

  /// The result's rows sum to zero, as the weights' do.
  [[nodiscard]] Matrix apply(const Matrix& residual) const;

 private:
  struct Block {
    std::vector<Index> rows;
    Eigen::VectorXd roots;  // of their curvatures
    double shift;
    PanelCholesky factor{};
  };

  [[nodiscard]] bool is_dual(const Block& block) const {
    return std::ssize(block.rows) < features_.cols();
  }
  [[nodiscard]] Gram gram_of(const Block& block) const;

  ConstView features_;
  std::vector<Block> blocks_;  // two classes need only one
};

}  // namespace ddsweep::linear::logistic
