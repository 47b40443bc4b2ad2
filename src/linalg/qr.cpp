#include "ddsweep/linalg/qr.hpp"

#include "ddsweep/core/parallel.hpp"

namespace ddsweep {

namespace {

// LAPACK factors a panel of this many columns, and the threads apply it to the rest.
constexpr Index kQrPanel = 96;
constexpr Index kQrPiece = 2 * kQrPanel;

}  // namespace

void absorb_rows(Columns& upper, Columns& rows) {
  const lapack_int size = lapack_size(upper.rows());
  const lapack_int added = lapack_size(rows.rows());
  for (Index first = 0; first < size; first += kQrPanel) {
    const lapack_int count = lapack_size(std::min(kQrPanel, size - first));
    const Index end = first + count;
    Columns block(count, count);
    Columns work(count, count);
    LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, added, count, 0, count, &upper(first, first), size,
                        &rows(0, first), added, block.data(), count, work.data());
    parallel_pieces(size - end, kQrPiece, [&](Index offset, Index columns) {
      Columns own_work(count, columns);
      LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'T', added, lapack_size(columns), count, 0, count,
                           &rows(0, first), added, block.data(), count, &upper(first, end + offset),
                           size, &rows(0, end + offset), added, own_work.data());
    });
  }
}

Qr::Qr(Eigen::Ref<Columns> tall) : factors_(tall), scales_(tall.cols()) {
  if (!tall.allFinite()) fail("the features overflow; scale the inputs");
  const lapack_int stride = lapack_size(tall.outerStride());
  // A panel takes its reflectors one at a time, which keeps more digits of columns that nearly
  // depend on earlier ones than LAPACK's recursive factorisation does.
  constexpr Index kNarrowPanel = 32;
  constexpr Index kLastPanel = 128;
  for (Index first = 0, end = 0; first < tall.cols(); first = end) {
    end = tall.cols() - first <= kLastPanel ? tall.cols() : first + kNarrowPanel;
    const lapack_int count = lapack_size(end - first);
    const lapack_int rows = lapack_size(tall.rows() - first);
    Columns block(count, count);
    LAPACKE_dgeqr2_work(LAPACK_COL_MAJOR, rows, count, &tall(first, first), stride, &scales_[first],
                        block.data());
    if (end == tall.cols()) break;
    LAPACKE_dlarft_work(LAPACK_COL_MAJOR, 'F', 'C', rows, count, &tall(first, first), stride,
                        &scales_[first], block.data(), count);
    parallel_pieces(tall.cols() - end, kQrPiece, [&](Index offset, Index columns) {
      Columns work(count, columns);
      LAPACKE_dgemqrt_work(LAPACK_COL_MAJOR, 'L', 'T', rows, lapack_size(columns), count, count,
                           &tall(first, first), stride, block.data(), count,
                           &tall(first, end + offset), stride, work.data());
    });
  }
}

Columns Qr::from_basis(const Columns& x) const {
  Columns product = Columns::Zero(factors_.rows(), x.cols());
  product.topRows(x.rows()) = x;
  const lapack_int rows = lapack_size(product.rows());
  check_lapack(
      LAPACKE_dormqr(LAPACK_COL_MAJOR, 'L', 'N', rows, lapack_size(x.cols()),
                     lapack_size(factors_.cols()), factors_.data(),
                     lapack_size(factors_.outerStride()), scales_.data(), product.data(), rows),
      "a QR factorisation");
  return product;
}

void Qr::form_basis() && {
  const lapack_int columns = lapack_size(factors_.cols());
  check_lapack(LAPACKE_dorgqr(LAPACK_COL_MAJOR, lapack_size(factors_.rows()), columns, columns,
                              factors_.data(), lapack_size(factors_.outerStride()), scales_.data()),
               "a QR factorisation");
}

}  // namespace ddsweep
