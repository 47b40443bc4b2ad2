// LAPACK's dsytrd and dgebrd, with their passes over the matrix shared among threads. They leave
// their reflectors as LAPACK does, for dormtr and dormbr to apply.
#pragma once

#include "ddsweep/linalg/bidiagonal.hpp"

namespace ddsweep {

struct Tridiagonal {
  Eigen::ArrayXd diagonal;
  Eigen::ArrayXd beside;  ///< whose last entry is zero
};

/// Reads the lower triangle, and replaces it with the reflectors, whose `scales` it fills in.
Tridiagonal tridiagonalise(Columns& matrix, Eigen::ArrayXd& scales);

/// Likewise for a square matrix, which takes reflectors from both sides.
Bidiagonal bidiagonalise(Eigen::Ref<Columns> square, Eigen::ArrayXd& left_scales,
                         Eigen::ArrayXd& right_scales);

}  // namespace ddsweep
