#pragma once

#include "ddsweep/model/model.hpp"
#include "ridge/solvers/routes.hpp"

namespace ddsweep::linear::ridge {

/// What it takes to solve and score a task's cells.
Estimate task_cost(const TaskSize& size, std::span<const Routes> all, Index held_rows, Index cells);

}  // namespace ddsweep::linear::ridge
