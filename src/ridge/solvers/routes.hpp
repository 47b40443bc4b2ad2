// Chooses, from sizes alone, the solver that is tried first for each width and penalty. A poor
// choice costs time, never accuracy.
#pragma once

#include "ddsweep/linear/requests.hpp"
#include "ddsweep/linear/task_size.hpp"
#include "ridge/keys.hpp"

namespace ddsweep::linear::ridge {

/// What is wanted at one number of samples.
struct Routes {
  Index samples;
  Index widest;
  std::vector<Request>
      incremental;  ///< widths so close that stepping from one to the next is faster
  std::vector<Request> primal;
  std::vector<Request> dual;
};

std::vector<Request> requests_of(std::span<const Cell> cells);

/// For each number of samples among the cells, ascending.
std::vector<Routes> routes_of(std::span<const Cell> cells, const TaskSize& size);

/// The size of F'F that serves them all.
Index primal_width(std::span<const Routes> all);

}  // namespace ddsweep::linear::ridge
