#pragma once

#include "ddsweep/core/matrix.hpp"

namespace ddsweep::ridge {

/// matrix = left * values * right
struct Svd {
  enum class Vectors : std::uint8_t { kNone, kThin, kAllLeft };

  Svd(ConstView matrix, Vectors vectors);

  Eigen::ArrayXd values;
  Columns left;
  Columns right;
  Index rank;  ///< the values above values[0] * max(rows, columns) * eps; the rest count as zero
};

}  // namespace ddsweep::ridge
