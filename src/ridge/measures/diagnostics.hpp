#pragma once

#include <functional>

#include "ddsweep/linear/problem.hpp"
#include "ddsweep/linear/requests.hpp"
#include "ridge/measures/leverage.hpp"
#include "ridge/measures/singular_values.hpp"

namespace ddsweep::linear::ridge {

using TakeDiagnosis =
    std::function<void(Index width, double penalty, const Leverage&, SingularRange)>;

/// Calls `take` for each requested width and penalty.
void diagnose(const Problem& problem, Requests requests, const TakeDiagnosis& take);

}  // namespace ddsweep::linear::ridge
