// The ridge problem solved the plain way, with none of the product's code or of LAPACK.
#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep {

class RidgeReference {
 public:
  explicit RidgeReference(const Matrix& features);

  [[nodiscard]] Matrix weights(const Matrix& targets, const Matrix& anchor, double penalty) const;
  [[nodiscard]] const Eigen::VectorXd& singular_values() const { return values_; }

 private:
  Matrix features_;
  Columns left_;
  Eigen::VectorXd values_;
  Columns right_;
};

}  // namespace ddsweep
