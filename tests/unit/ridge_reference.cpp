#include "ridge_reference.hpp"

#include <Eigen/SVD>

namespace ddsweep {

RidgeReference::RidgeReference(const Matrix& features) : features_(features) {
  const Eigen::JacobiSVD<Columns, Eigen::HouseholderQRPreconditioner> svd(
      features, Eigen::ComputeThinU | Eigen::ComputeThinV);
  left_ = svd.matrixU();
  values_ = svd.singularValues();
  right_ = svd.matrixV();
  cut_ = values_[0] * real(std::max(features.rows(), features.cols())) * 0x1p-52;
}

Matrix RidgeReference::weights(const Matrix& targets, const Matrix& anchor, double penalty) const {
  const Eigen::VectorXd gains =
      values_.unaryExpr([&](double s) { return s > cut_ ? s / (s * s + penalty) : 0; });
  const Matrix along = left_.transpose() * (targets - features_ * anchor);
  return anchor + right_ * (gains.asDiagonal() * along);
}

}  // namespace ddsweep
