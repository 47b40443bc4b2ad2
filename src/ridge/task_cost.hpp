#pragma once

#include "ddsweep/model/model.hpp"
#include "ridge/solvers/routes.hpp"

namespace ddsweep::linear::ridge {

/// The examples whose features are worth holding, rather than building again at each use. It goes
/// by the job's widest, so that the parts of a task choose as the whole does.
Index rows_to_hold(const TaskSize& size, std::span<const Routes> all, Index widest_of_job);

/// What it takes to solve and score a task's cells.
Estimate task_cost(const TaskSize& size, std::span<const Routes> all, Index held_rows, Index cells);

}  // namespace ddsweep::linear::ridge
