#pragma once

#include "ddsweep/linalg/lapack.hpp"

namespace ddsweep {

/// Turns the triangular QR factor of a matrix into that of the matrix with more rows.
template <typename Rows>
void append_to_qr(Columns& upper, const Rows& rows) {
  constexpr Index kRowsAtOnce = 512;  // LAPACK overwrites them, so they are copied
  const lapack_int size = lapack_size(upper.rows());
  const lapack_int block = std::min(size, 96);
  Columns reflectors(block, size);
  Columns work(block, size);
  for (Index first = 0; first < rows.rows(); first += kRowsAtOnce) {
    Columns some = rows.middleRows(first, std::min(kRowsAtOnce, rows.rows() - first));
    LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, lapack_size(some.rows()), size, 0, block, upper.data(),
                        size, some.data(), lapack_size(some.rows()), reflectors.data(), block,
                        work.data());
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
