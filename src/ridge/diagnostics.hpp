#pragma once

#include <functional>

#include "ridge/problem.hpp"
#include "ridge/requests.hpp"
#include "ridge/singular_values.hpp"

namespace ddsweep::ridge {

/// What leave-one-out needs at one width and penalty. Example i's leave-one-out residual is row i
/// of `residuals` over entry i of `complements`; the two may share any factor.
struct Leverage {
  Matrix residuals;  ///< samples x sides
  Eigen::ArrayXd complements;
  double degrees_of_freedom = 0;
  /// Where those hold limits for some examples: the residuals, and the sum of the complements, that
  /// generalised cross-validation takes instead.
  std::optional<Matrix> unlimited;
  double unlimited_total = 0;
};

using TakeDiagnosis =
    std::function<void(Index width, double penalty, const Leverage&, SingularRange)>;

/// Calls `take` for each requested width and penalty, unless `stopping`.
void diagnose(const Problem& problem, Requests requests, const std::function<bool()>& stopping,
              const TakeDiagnosis& take);

}  // namespace ddsweep::ridge
