#pragma once

#include <complex>
#include <new>

// Otherwise lapacke.h includes C's complex.h, whose macro I breaks C++ headers.
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming)
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/matrix.hpp"

namespace ddsweep {

inline lapack_int lapack_size(Index size) { return static_cast<lapack_int>(size); }

inline void check_lapack(lapack_int status, std::string_view what) {
  if (status == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (status != 0) fail("{} failed with LAPACK status {}", what, status);
}

}  // namespace ddsweep
