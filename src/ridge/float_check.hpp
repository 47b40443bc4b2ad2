#pragma once

#include "ridge/setup.hpp"

namespace ddsweep::ridge {

/// Decides whether test predictions may use float32, which is twice as fast, by trying both
/// precisions on a few test examples.
class FloatCheck {
 public:
  FloatCheck(const Setup& setup, const TestSet& test);

  /// If not, predictions always use float64.
  static bool is_tried(const TestSet& test);

  /// Whether rounding should move no cell's test loss by more than 1e-7 of itself.
  [[nodiscard]] bool allows(ConstView weights, const ColumnsOf<float>& rounded,
                            std::span<const Cell> cells) const;

 private:
  const Setup& setup_;
  const TestSet& test_;
  Matrix features_;  // empty if float32 is never to be used
  MatrixOf<float> float_features_;
};

}  // namespace ddsweep::ridge
