#pragma once

#include "ddsweep/core/matrix.hpp"
#include "ddsweep/data/dataset.hpp"

namespace ddsweep::ridge {

/// The test loss that Simon et al. ("More is better") predict for random features on some data,
/// from the spectrum of the features' kernel on a few thousand of its examples.
class Theory {
 public:
  /// Refuses a job that it has no prediction for.
  static void check(const Job& job, const Dataset& data);
  static Index examples_used(const Job& job, const Dataset& data);

  Theory(const ModelSettings& settings, const Examples& examples);

  /// For radius 0.
  [[nodiscard]] double risk(Index samples, Index width, double penalty) const;

 private:
  Eigen::ArrayXd eigenvalues_;
  Eigen::ArrayXd weights_;  // of the targets along each eigenvector
};

}  // namespace ddsweep::ridge
