#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::linear::ridge {

/// The bound on the relative error, of the coefficients and of the weights, at which an iteration
/// stops.
inline constexpr double kLanczosTolerance = 1.5e-7;

/// (F F' + shift) solved = right-hand sides, where the last columns of `right-hand sides` are the
/// probes of trust.hpp.
struct ShiftedSolution {
  double shift;
  double tolerance;
  std::function<void(View)> apply_inverse;  ///< in place
  const Matrix& rhs;
  const Matrix& solved;
};

/// The solutions with each of the penalties in place of the shift. A penalty that cannot be shown
/// to be accurate after `most_steps` gets none. The probes get only three digits.
std::vector<std::optional<Matrix>> solve_shifted(const ShiftedSolution& known,
                                                 std::span<const double> penalties,
                                                 Index most_steps);

/// About the least eigenvalue of K, from the solutions of K + penalty for the probes.
double least_eigenvalue(ConstView probes, ConstView solved_probes, double penalty);

}  // namespace ddsweep::linear::ridge
