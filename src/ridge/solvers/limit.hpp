#pragma once

#include "ddsweep/linear/setup.hpp"
#include "ddsweep/linear/task_size.hpp"

namespace ddsweep::linear::ridge {

/// Kernel regression, for cells of infinite width. Its weights are those of the setup's features:
/// the bias, if there is one, and the kernel with each training example.
void solve_limit(const Setup& setup, std::span<const Cell> cells, Sink& sink);

Estimate estimate_limit(const TaskSize& size, std::span<const Cell> cells);

}  // namespace ddsweep::linear::ridge
