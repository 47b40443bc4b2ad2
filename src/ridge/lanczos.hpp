#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::ridge {

/// The residual, relative to the solution, at which an iteration stops. Losses are then off by up
/// to three times this.
inline constexpr double kLanczosTolerance = 6e-8;

/// Solves (M + offset) x = b for each offset, given `solved` = inverse(M) b and a way to apply that
/// inverse in place. M and each M + offset must be positive definite. An offset that has not
/// converged after `most_steps` gets no solution. The last `rough` columns need only three digits.
std::vector<std::optional<Matrix>> solve_shifted(const std::function<void(View)>& apply_inverse,
                                                 const Matrix& solved,
                                                 std::span<const double> offsets, Index most_steps,
                                                 Index rough);

}  // namespace ddsweep::ridge
