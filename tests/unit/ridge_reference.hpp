// The ridge problem solved the plain way, with none of the product's code or of LAPACK.
#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep {

class RidgeReference {
 public:
  explicit RidgeReference(const Matrix& features);

  [[nodiscard]] Matrix weights(const Matrix& targets, const Matrix& anchor, double penalty) const;
  [[nodiscard]] const Eigen::VectorXd& singular_values() const { return values_; }

  /// False if a singular value that counts is so small that, with no penalty, rounding alone moves
  /// the solution by more than 1e-6: any two float64 SVDs then disagree.
  [[nodiscard]] bool is_determined() const {
    return !(values_.array() > cut_ && values_.array() < 1e-9 * values_[0]).any();
  }

 private:
  Matrix features_;
  Columns left_;
  Eigen::VectorXd values_;
  Columns right_;
  double cut_ = 0;
};

}  // namespace ddsweep
