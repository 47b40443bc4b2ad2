#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::linear::ridge {

/// What leave-one-out needs at one width and penalty. Example i's leave-one-out residual is row i
/// of `residuals` over entry i of `complements`; the two may share any factor.
struct Leverage {
  Matrix residuals;  ///< samples x right-hand sides
  Eigen::ArrayXd complements;
  double degrees_of_freedom = 0;
  /// Where those hold limits for some examples: the residuals, and the sum of the complements, that
  /// generalised cross-validation takes instead.
  std::optional<Matrix> unlimited;
  double unlimited_total = 0;
};

/// One for each penalty, whatever the features' rank. `right-hand sides` are [z | -F p].
std::vector<Leverage> leverages_by_svd(ConstView features, const Matrix& rhs,
                                       std::span<const double> penalties);

}  // namespace ddsweep::linear::ridge
