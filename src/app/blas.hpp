#pragma once

#include <string>

namespace ddsweep {

/// Tasks and their loops are the parallelism, so BLAS must not start threads that would fight them
/// for cores.
void make_blas_single_threaded();

/// OpenBLAS's version and the kernels that it chose for this CPU.
std::string blas_version();

}  // namespace ddsweep
