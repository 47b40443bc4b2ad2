#pragma once

#include <vector>

#include "ddsweep/core/matrix.hpp"

namespace ddsweep {

/// An upper bidiagonal matrix. The last entry of `above` is zero.
struct Bidiagonal {
  Eigen::ArrayXd diagonal;
  Eigen::ArrayXd above;
};

/// B = U S V' by implicit QR sweeps. U and V are never stored: the sweeps that make them are run
/// again, from a few saved states, whenever one is applied.
class BidiagonalSvd {
 public:
  explicit BidiagonalSvd(Bidiagonal matrix);

  /// In no order, and of either sign.
  [[nodiscard]] const Eigen::ArrayXd& values() const { return values_; }

  /// x = U' x
  void apply_left_transposed(Matrix& x) const;
  /// x = V x
  void apply_right(Matrix& x) const;

 private:
  std::vector<Bidiagonal> states_;
  Eigen::ArrayXd values_;
};

}  // namespace ddsweep
