#pragma once

#include "ddsweep/linalg/cholesky.hpp"

namespace ddsweep::linear::ridge {

struct SingularRange {
  double least;
  double greatest;
};

/// Of a feature matrix. `gram` begins with the smaller of its two Gram matrices.
SingularRange singular_range(ConstView features, const Gram& gram, Cholesky& scratch);

}  // namespace ddsweep::linear::ridge
