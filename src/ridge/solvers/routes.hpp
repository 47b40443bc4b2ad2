// Chooses, from sizes alone, the solver that is tried first for each width and penalty. A poor
// choice costs time, never accuracy.
#pragma once

#include "ridge/keys.hpp"
#include "ridge/solvers/requests.hpp"

namespace ddsweep::ridge {

/// The sizes that are the same for all cells of a task.
struct TaskSize {
  Index test_samples;
  Index inputs;
  double density;  ///< the share of the inputs that products have to touch
  bool projects;   ///< whether each feature takes a product with the inputs
  bool may_use_float;
  Index outputs;
  Index rhs_count;
  double input_bytes = sizeof(double);  ///< of one value in a table
  bool reads_table = false;

  /// Operations for one feature of one example, in float64.
  [[nodiscard]] double feature_cost() const {
    return (projects ? 2.2 * real(inputs) * density : 0) + 80;
  }
};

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

/// The examples whose features are worth holding. These include all that a dual solver needs. It
/// goes by the job's widest, so that no part of a task needs more memory than the whole.
Index rows_to_hold(std::span<const Routes> all, Index widest_of_job);

}  // namespace ddsweep::ridge
