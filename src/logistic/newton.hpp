#pragma once

#include <optional>

#include "logistic/preconditioner.hpp"
#include "logistic/softmax.hpp"

namespace ddsweep::linear::logistic {

/// Minimises the summed cross-entropy of softmax(F W), plus penalty |W|^2, for one penalty after
/// another. Each row of W sums to zero, as it does at the minimum.
class Newton {
 public:
  struct Point {
    Matrix weights;
    Matrix logits;
  };

  Newton(ConstView features, std::span<const std::int32_t> labels);

  /// Begins at the best of `starts`. Nothing if it does not converge.
  std::optional<Point> minimise(double penalty, std::span<const Matrix> starts);

 private:
  struct Step {
    Matrix weights;
    double precision;  ///< the share of the residual that conjugate gradients left
    bool is_bounded;   ///< whether that residual proves the step accurate
  };

  [[nodiscard]] double objective(const Softmax& softmax, const Matrix& weights) const {
    return softmax.loss() + penalty_ * weights.squaredNorm();
  }
  void refresh_preconditioner(const Softmax& softmax);
  /// `left` is the distance that is thought to remain, in tolerances.
  Step direction(const Softmax& softmax, const Point& point, const Matrix& gradient, double left);
  /// Moves along a step to near the lowest point. False if it finds none that is lower.
  bool search(Point& point, Softmax& softmax, const Point& step) const;

  ConstView features_;
  Eigen::VectorXd squares_;
  std::span<const std::int32_t> labels_;

  double penalty_ = 0;
  std::optional<Preconditioner> preconditioner_;
  // In iterations of conjugate gradients: those that a new one might have spared, and its cost.
  double wasted_;
  double refresh_cost_ = 0;
};

}  // namespace ddsweep::linear::logistic
