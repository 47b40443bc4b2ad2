// The extreme singular values are the square roots of the largest eigenvalue of the smaller Gram
// matrix, and of one over that of its inverse.
#include "ridge/cholesky.hpp"
#include "ridge/diagnostics.hpp"
#include "ridge/lapack.hpp"
#include "ridge/svd.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {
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

std::map<Index, SingularRange> singular_ranges(const Problem& problem,
                                               std::span<const Request> requests,
                                               const std::function<bool()>& stopping) {
  constexpr double kMostError = 1e-4;
  const Index samples = problem.samples();
  Columns gram = zero_gram(std::min(samples, requests.back().width));
  add_outer_products(gram, problem.features.leftCols(gram.cols()).transpose());
  Index kernel_width = 0;
  Cholesky cholesky;
  std::map<Index, SingularRange> ranges;
  for (const Request& request : requests) {
    if (stopping()) break;
    const Index width = request.width;
    if (width > samples) {
      if (kernel_width == 0) gram.setZero();
      add_outer_products(gram, problem.features.middleCols(kernel_width, width - kernel_width));
      kernel_width = width;
    }
    const Index size = std::min(width, samples);
    Matrix probes = draw_probes(size);
    const bool factored = cholesky.factor(gram, size, 0) == size;
    if (factored) cholesky.solve(probes);
    if (!factored || expected_error(rms_diagonal(gram, size), probes) > kMostError) {
      const Svd svd(problem.features.leftCols(width), Svd::Vectors::kNone);
      ranges[width] = {svd.rank < size ? 0 : svd.values[size - 1], svd.values[0]};
      continue;
    }
    const auto times_gram = [&](Matrix& x) {
      x.col(0) = (gram.topLeftCorner(size, size).selfadjointView<Eigen::Lower>() * x.col(0)).eval();
    };
    ranges[width] = {1 / std::sqrt(largest_eigenvalue(size, [&](Matrix& x) { cholesky.solve(x); })),
                     std::sqrt(largest_eigenvalue(size, times_gram))};
  }
  return ranges;
}

}  // namespace ddsweep::ridge
