// The time and memory that every linear fit spends on its features and its scores.
#pragma once

#include "ddsweep/linear/keys.hpp"
#include "ddsweep/linear/requests.hpp"
#include "ddsweep/model/sweep.hpp"

namespace ddsweep::linear {

/// The sizes that are the same for all cells of a task.
struct TaskSize {
  Index test_samples;  ///< with those for validation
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

/// From the job's first data set, so that planning generates no other.
TaskSize size_of(const Sweep& sweep, std::span<const Cell> cells, Method method = {});

/// The examples, in the forms that the feature map multiplies, and the targets.
double example_bytes(const TaskSize& size, double samples);

/// Everything but the solver, for a task that builds `samples` rows of features once and holds
/// `held_rows` of them.
Estimate features_and_scores(const TaskSize& size, Index samples, Index held_rows,
                             Requests requests);

}  // namespace ddsweep::linear
