#pragma once

#include <functional>

#include "ridge/measures/leverage.hpp"
#include "ridge/measures/singular_values.hpp"
#include "ridge/solvers/problem.hpp"
#include "ridge/solvers/requests.hpp"

namespace ddsweep::ridge {

using TakeDiagnosis =
    std::function<void(Index width, double penalty, const Leverage&, SingularRange)>;

/// Calls `take` for each requested width and penalty, unless `stopping`.
void diagnose(const Problem& problem, Requests requests, const std::function<bool()>& stopping,
              const TakeDiagnosis& take);

}  // namespace ddsweep::ridge
