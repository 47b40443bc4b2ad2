#pragma once

#include <functional>
#include <map>

#include "ridge/problem.hpp"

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

/// Calls `take` for each requested width and penalty, unless `stopping`.
void for_each_leverage(
    const Problem& problem, std::span<const Request> requests,
    const std::function<bool()>& stopping,
    const std::function<void(Index width, double penalty, const Leverage&)>& take);

struct SingularRange {
  double least;
  double greatest;
};

/// Of the feature matrix at each requested width.
std::map<Index, SingularRange> singular_ranges(const Problem& problem,
                                               std::span<const Request> requests,
                                               const std::function<bool()>& stopping);

}  // namespace ddsweep::ridge
