// Products of the features, which are large, with a few columns. BLAS begins by copying the large
// operand, which at these shapes takes longer than the arithmetic.
#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep {

/// large * narrow
Matrix times(ConstView large, ConstView narrow);

/// large' * narrow
Matrix transpose_times(ConstView large, ConstView narrow);

}  // namespace ddsweep
