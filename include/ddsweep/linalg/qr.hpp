#pragma once

#include "ddsweep/linalg/lapack.hpp"

namespace ddsweep {

/// Turns the triangular QR factor of a matrix into that of the matrix with more rows, which it
/// overwrites.
void absorb_rows(Columns& upper, Columns& rows);

/// The same for rows that must stay as they are.
template <typename Rows>
void append_to_qr(Columns& upper, const Rows& rows) {
  constexpr Index kRowsAtOnce = 512;
  for (Index first = 0; first < rows.rows(); first += kRowsAtOnce) {
    Columns some = rows.middleRows(first, std::min(kRowsAtOnce, rows.rows() - first));
    absorb_rows(upper, some);
  }
}

/// The triangular QR factor of a matrix that is no wider than it is tall.
template <typename Tall>
Columns triangular_factor(const Tall& tall) {
  Columns upper = Columns::Zero(tall.cols(), tall.cols());
  append_to_qr(upper, tall);
  return upper;
}

/// tall = Q R, in the memory of `tall`, which must outlive this.
class Qr {
 public:
  explicit Qr(Eigen::Ref<Columns> tall);

  [[nodiscard]] Columns upper() const {
    return factors_.topRows(factors_.cols()).triangularView<Eigen::Upper>();
  }
  [[nodiscard]] Columns upper_transposed_times(const Columns& x) const {
    return factors_.topRows(factors_.cols()).triangularView<Eigen::Upper>().transpose() * x;
  }
  /// Q x
  [[nodiscard]] Columns from_basis(const Columns& x) const;
  /// Replaces the factors by Q itself.
  void form_basis() &&;

 private:
  Eigen::Ref<Columns> factors_;
  Eigen::ArrayXd scales_;
};

}  // namespace ddsweep
