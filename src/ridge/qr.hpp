#pragma once

#include "ddsweep/core/matrix.hpp"
#include "ridge/lapack.hpp"

namespace ddsweep::ridge {

/// Turns the triangular QR factor of a matrix into that of the matrix with more rows.
inline void append_to_qr(Columns& upper, Columns rows) {
  const lapack_int size = lapack_size(upper.rows());
  const lapack_int block = std::min(size, 96);
  Columns reflectors(block, size);
  Columns work(block, size);
  LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, lapack_size(rows.rows()), size, 0, block, upper.data(),
                      size, rows.data(), lapack_size(rows.rows()), reflectors.data(), block,
                      work.data());
}

}  // namespace ddsweep::ridge
