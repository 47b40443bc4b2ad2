#pragma once

#include "ridge/solvers/routes.hpp"

namespace ddsweep::linear::ridge {

/// The most memory that a task takes, whichever solvers its data turn out to need. `weight_bytes`
/// are those of all its solutions.
double task_bytes(const TaskSize& size, std::span<const Routes> all, Index held_rows,
                  double weight_bytes, Index cells);

}  // namespace ddsweep::linear::ridge
