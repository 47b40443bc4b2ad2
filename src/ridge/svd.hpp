#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::ridge {

/// matrix = left * values * right
struct Svd {
  enum class Vectors : std::uint8_t { kNone, kThin, kAllLeft };

  /// If the matrix is the QR factor of a taller one, `full_height` is that one's.
  Svd(Columns matrix, Vectors vectors, Index full_height = 0);

  Eigen::ArrayXd values;
  Columns left;
  Columns right;
  Index rank;  ///< the values above values[0] * max(rows, columns) * eps; the rest count as zero
};

}  // namespace ddsweep::ridge
