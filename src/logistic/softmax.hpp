// The summed cross-entropy, as a function of the logits.
#pragma once

#include <span>
#include <vector>

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::linear::logistic {

/// The loss and its derivatives at some logits. They keep their digits where a class is all but
/// certain.
class Softmax {
 public:
  Softmax(const Matrix& logits, std::span<const std::int32_t> labels);

  [[nodiscard]] double loss() const { return loss_; }
  /// The gradient: probabilities less one-hot targets.
  [[nodiscard]] const Matrix& misses() const { return misses_; }
  /// The diagonal of the Hessian.
  [[nodiscard]] Matrix curvatures() const;
  /// Replaces a change of the logits with the Hessian times it.
  void apply_hessian(Matrix& change) const;

 private:
  double loss_ = 0;
  Matrix probabilities_;
  Matrix misses_;
  std::vector<Index> tops_;  // each example's likeliest class
};

}  // namespace ddsweep::linear::logistic
