// For identity features on Gaussian inputs (Hastie et al., "Surprises in high-dimensional ridgeless
// least squares interpolation"). With m the variances of the inputs that are used, v their shares
// of the signal, s the variance of all else, and L = m / (m + k), solve k (n - sum L) = penalty.
// Then
//
//   risk = (sum (1 - L)^2 v + s) / (1 - sum L^2 / n).
#pragma once

#include "ridge/keys.hpp"

namespace ddsweep::linear::ridge {

/// For radius 0, a linear teacher and real targets. A bias counts as an input that has no signal.
double gaussian_risk(const Generator& generator, const Cell& cell);

}  // namespace ddsweep::linear::ridge
