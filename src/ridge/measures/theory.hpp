#pragma once

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep::linear::ridge {

/// The least g at which `exceeds(g, z)` holds, where z = sum e / (e + g), by bisection on its
/// logarithm.
double effective_ridge(const Eigen::ArrayXd& eigenvalues, double penalty,
                       const std::function<bool(double, double)>& exceeds);

/// The test loss that Simon et al. ("More is better") predict for random features on some data,
/// from the spectrum of the features' kernel on a few thousand of its examples.
class Theory {
 public:
  Theory(const FeatureSettings& settings, const Dataset& data, Index count);

  /// For radius 0.
  [[nodiscard]] double risk(Index samples, Index width, double penalty) const;

 private:
  Eigen::ArrayXd eigenvalues_;
  Eigen::ArrayXd weights_;  // of the targets along each eigenvector
};

/// The test loss to expect over the draw of the features alone, for one given training sample.
/// Unlike Theory it assumes nothing about the examples, so it also holds on uneven data.
class SampleTheory {
 public:
  SampleTheory(const FeatureSettings& settings, const Table& train, const Inputs& test,
               const Columns& test_targets);

  /// For radius 0.
  [[nodiscard]] double risk(const Columns& train_targets, Index width, double penalty) const;

 private:
  Eigen::ArrayXd eigenvalues_;  // of the training kernel
  Columns eigenvectors_;
  // With B the test kernel times the eigenvectors, and as means over the test examples:
  Columns overlaps_;    // B'B
  Columns alignments_;  // B' targets
  double target_square_;
  double kernel_diagonal_ = 0;
};

}  // namespace ddsweep::linear::ridge
