#include "ddsweep/linear/trust.hpp"

#include "ddsweep/core/random.hpp"

namespace ddsweep::linear {
namespace {

double or_infinity(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
}

}  // namespace

Matrix draw_probes(Index rows) {
  Random random(0, Purpose::kErrorProbe);
  Matrix probes(rows, kProbes);
  for (double& entry : probes.reshaped<Eigen::RowMajor>()) entry = random.normal();
  return probes;
}

double expected_error(double rms_diagonal, ConstView solved_probes) {
  return or_infinity(kGramRounding * (rms_diagonal * solved_probes).norm() / std::sqrt(kProbes));
}

double relative_size(ConstView change, ConstView weights, Index outputs) {
  double largest = 0;
  for (Index first = 0; first < weights.cols(); first += outputs) {
    const double size = change.middleCols(first, outputs).norm();
    if (size == 0) continue;
    largest = std::max(largest, or_infinity(size / weights.middleCols(first, outputs).norm()));
  }
  return largest;
}

}  // namespace ddsweep::linear
