// The extreme singular values are the square roots of the largest eigenvalue of the smaller Gram
// matrix, and of one over that of its inverse.
#include "ridge/measures/singular_values.hpp"

#include "ddsweep/linalg/qr.hpp"
#include "ddsweep/linalg/svd.hpp"
#include "ddsweep/linear/trust.hpp"

namespace ddsweep::linear::ridge {
namespace {

// Lanczos, with each vector made orthogonal to all before it.
double largest_eigenvalue(Index size, const std::function<void(Matrix&)>& multiply) {
  Columns basis(size, std::min<Index>(size, 400));
  std::vector<double> diagonal;
  std::vector<double> couplings;
  Matrix vector = draw_probes(size).leftCols(1).normalized();
  double largest = 0;
  for (Index step = 0, calm = 0; step < basis.cols() && calm < 3; ++step) {
    basis.col(step) = vector;
    multiply(vector);
    diagonal.push_back(basis.col(step).dot(vector.col(0)));
    for (int pass = 0; pass < 2; ++pass) {
      vector -= basis.leftCols(step + 1) * (basis.leftCols(step + 1).transpose() * vector.col(0));
    }
    couplings.push_back(vector.norm());
    std::vector<double> values = diagonal;
    LAPACKE_dsterf_work(lapack_size(step + 1), values.data(), std::vector(couplings).data());
    calm = values.back() - largest <= 1e-9 * largest ? calm + 1 : 0;
    largest = values.back();
    if (!(couplings.back() > 1e-14 * largest)) break;
    vector /= couplings.back();
  }
  return largest;
}

}  // namespace

SingularRange singular_range(ConstView features, const Gram& gram, Cholesky& scratch) {
  constexpr double kMostError = 1e-4;
  const Index size = std::min(features.rows(), features.cols());
  Matrix probes = draw_probes(size);
  const bool factored = scratch.factor(gram, size, 0) == size;
  if (factored) scratch.solve(probes);
  if (!factored || expected_error(gram.rms_diagonal(size), probes) > kMostError) {
    Columns square = features.rows() > size ? triangular_factor(features)
                                            : triangular_factor(features.transpose());
    const Svd svd(square, std::max(features.rows(), features.cols()));
    return {svd.values().abs().minCoeff(), svd.values().abs().maxCoeff()};
  }
  return {1 / std::sqrt(largest_eigenvalue(size, [&](Matrix& x) { scratch.solve(x); })),
          std::sqrt(largest_eigenvalue(size, [&](Matrix& x) { x = gram.times(x); }))};
}

}  // namespace ddsweep::linear::ridge
