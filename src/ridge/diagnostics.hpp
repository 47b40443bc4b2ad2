#pragma once

#include <functional>

#include "ridge/leverage.hpp"
#include "ridge/problem.hpp"
#include "ridge/requests.hpp"
#include "ridge/singular_values.hpp"

namespace ddsweep::ridge {

using TakeDiagnosis =
    std::function<void(Index width, double penalty, const Leverage&, SingularRange)>;

/// Calls `take` for each requested width and penalty, unless `stopping`.
void diagnose(const Problem& problem, Requests requests, const std::function<bool()>& stopping,
              const TakeDiagnosis& take);

}  // namespace ddsweep::ridge
