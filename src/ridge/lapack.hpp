#pragma once

#include <complex>

// Otherwise lapacke.h includes C's complex.h, whose macro I breaks C++ headers.
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming)
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

#include "ddsweep/core/index.hpp"

namespace ddsweep::ridge {

inline lapack_int lapack_size(Index size) { return static_cast<lapack_int>(size); }

}  // namespace ddsweep::ridge
