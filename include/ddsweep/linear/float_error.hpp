#pragma once

#include "ddsweep/linear/setup.hpp"

namespace ddsweep::linear {

/// Test predictions are twice as fast in float32. This follows a pass over the test set, and then
/// says for each cell whether that was accurate enough.
class FloatError {
 public:
  /// For the features up to `width`.
  FloatError(const Setup& setup, const TestSet& test, Index width);

  /// If not, predictions always use float64.
  static bool is_tried(Index test_examples, Index inputs, FeatureTraits traits);

  /// Takes note of a block of test features.
  void observe(Corner corner, ConstViewOf<float> features);

  /// For examples whose features have all been observed.
  [[nodiscard]] Sensitivity sensitivity(Index first_row) const;

  /// Whether the cells' test losses stand. `tallies` has one for each cell, over all examples.
  [[nodiscard]] bool allows(const Columns& weights, std::span<const Cell> cells,
                            std::span<const ErrorSums> sums) const;

 private:
  const Setup& setup_;
  double growth_;
  Eigen::ArrayXd fourth_powers_;  // summed over each example's features so far
  Eigen::ArrayXd map_variances_;
  Eigen::ArrayXd copies_;
  Eigen::ArrayXd per_weight_;
  Eigen::ArrayXd per_output_;
  Eigen::VectorXd tile_squares_;  // of each feature, over the tile in which that sum is largest
};

/// Guesses from a few test examples whether FloatError will allow a solution, so that few are
/// predicted twice. A wrong guess costs time, never accuracy.
class FloatForecast {
 public:
  FloatForecast(const Setup& setup, const TestSet& test, bool is_tried);

  [[nodiscard]] bool is_promising(ConstView weights, std::span<const Cell> cells) const;

 private:
  const Setup& setup_;
  const TestSet& test_;
  Matrix features_;  // empty if float32 is never to be used
  Eigen::VectorXd column_squares_;
};

}  // namespace ddsweep::linear
