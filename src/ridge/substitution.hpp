#pragma once

#include "ddsweep/core/index.hpp"

namespace ddsweep::ridge {

/// A column-major lower triangle, or its transpose.
struct Triangle {
  const double* entries;
  Index stride;
  Index size;
  bool transposed;
};

/// x = inverse(triangle) x, for a row-major x of a few columns. It streams the triangle once, as
/// it lies, and is twice as fast as BLAS at this shape, the inner loop of the Lanczos solver.
void substitute(const Triangle& triangle, double* x, Index columns, Index stride);

}  // namespace ddsweep::ridge
