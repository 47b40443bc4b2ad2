#include "ddsweep/linear/problem.hpp"

namespace ddsweep::linear {

Matrix Problem::times(ConstView weights, Index first) const {
  Matrix sums = Matrix::Zero(samples(), weights.cols());
  if (weights.size() == 0) return sums;
  source.for_each_strip(
      samples(), first, first + weights.rows(), [&](Index column, ConstView strip) {
        sums += ddsweep::times(strip, weights.middleRows(column - first, strip.cols()));
      });
  return sums;
}

Matrix Problem::transpose_times(ConstView coefficients, Index end, Index first) const {
  Matrix weights(end - first, coefficients.cols());
  source.for_each_strip(samples(), first, end, [&](Index column, ConstView strip) {
    Matrix part = ddsweep::transpose_times(strip, coefficients);
    if (part.rows() == weights.rows()) return weights.swap(part);
    weights.middleRows(column - first, strip.cols()) = part;
  });
  return weights;
}

}  // namespace ddsweep::linear
