#pragma once

#include "ddsweep/model/model.hpp"
#include "ridge/solvers/routes.hpp"

namespace ddsweep::ridge::cost {

/// What it takes to solve and score a task's cells.
Estimate task(const TaskSize& size, std::span<const Routes> all, Index held_rows, Index cells);

}  // namespace ddsweep::ridge::cost
