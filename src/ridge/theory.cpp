// With eigenvalues e of the kernel, weights v, L = e / (e + g), z = sum L and q = sum L^2, solve
// g (n - z) (k - z) = penalty for the g with z < min(n, k). Then, with r = (k - z) / (k - q),
//
//   risk = (r sum (1 - L)^2 v + (1 - r) sum (1 - L) v) / (1 - (z - r (z - q)) / n).
#include "ridge/theory.hpp"

#include <numbers>

#include "ddsweep/core/error.hpp"
#include "ddsweep/sparse/inputs.hpp"
#include "ridge/cholesky.hpp"
#include "ridge/lapack.hpp"

namespace ddsweep::ridge {
namespace {

constexpr Index kLeastExamples = 6000;
constexpr Index kMostExamples = 20000;

// The lower triangle of E[f(x) f(x')].
Columns kernel_of(const ModelSettings& settings, const Table& table) {
  Columns kernel = zero_gram(table.rows);
  add_outer_products(kernel, to_matrix<double>(table));
  const Eigen::VectorXd squares = kernel.diagonal();
  const bool is_fourier = settings.features == "fourier";
  for (Index j = 0; j < table.rows; ++j) {
    for (Index i = j; i < table.rows; ++i) {
      double& entry = kernel(i, j);
      if (is_fourier) {
        entry = std::exp((entry - (squares[i] + squares[j]) / 2) /
                         (settings.bandwidth * settings.bandwidth)) /
                2;
      } else if (const double norms = std::sqrt(squares[i] * squares[j]); norms > 0) {
        const double cosine = std::clamp(entry / norms, -1.0, 1.0);
        entry = norms * (std::sqrt(1 - cosine * cosine) + std::acos(-cosine) * cosine) /
                (2 * std::numbers::pi * real(table.columns));
      }
    }
  }
  return kernel;
}

void check_lapack(lapack_int status) {
  if (status != 0) fail("the kernel's eigendecomposition failed with LAPACK status {}", status);
}

}  // namespace

Index Theory::examples_used(const Job& job, const Dataset& data) {
  const Index wanted =
      std::max(kLeastExamples, 2 * static_cast<Index>(job.sweep[Axis::kSamples].back()));
  return std::min({wanted, kMostExamples, data.pool_size()});
}

void Theory::check(const Job& job, const Dataset& data) {
  if (job.model.features != "relu" && job.model.features != "fourier")
    refuse("measure.theory is for relu and fourier features");
  if (const Index examples = examples_used(job, data);
      2 * job.sweep[Axis::kSamples].back() > real(examples)) {
    refuse("measure.theory needs twice as many examples as sweep.samples, and can use only {}",
           examples);
  }
}

// The eigenvectors themselves are never formed: the targets are carried to the tridiagonal basis.
Theory::Theory(const ModelSettings& settings, const Examples& examples)
    : eigenvalues_(examples.size()) {
  const lapack_int size = lapack_size(examples.size());
  Columns work = kernel_of(settings, examples.inputs);
  Columns targets = to_matrix<double>(examples.targets, size);
  std::vector<double> couplings(size);
  std::vector<double> reflectors(size);
  check_lapack(LAPACKE_dsytrd(LAPACK_COL_MAJOR, 'L', size, work.data(), size, eigenvalues_.data(),
                              couplings.data(), reflectors.data()));
  work.triangularView<Eigen::StrictlyUpper>().setZero();
  check_lapack(LAPACKE_dormtr(LAPACK_COL_MAJOR, 'L', 'L', 'T', size, lapack_size(targets.cols()),
                              work.data(), size, reflectors.data(), targets.data(), size));
  check_lapack(LAPACKE_dstedc(LAPACK_COL_MAJOR, 'I', size, eigenvalues_.data(), couplings.data(),
                              work.data(), size));
  eigenvalues_ = eigenvalues_.max(0) / size;
  weights_ = (work.transpose() * targets).rowwise().squaredNorm() / size;
}

double Theory::risk(Index samples, Index width, double penalty) const {
  const double n = real(samples);
  const double k = real(width);
  double low = std::log(eigenvalues_.maxCoeff()) - 40;
  double high = std::log(eigenvalues_.sum() + penalty) + 5;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    const double z = (eigenvalues_ / (eigenvalues_ + std::exp(middle))).sum();
    (z < std::min(n, k) && std::exp(middle) * (n - z) * (k - z) > penalty ? high : low) = middle;
  }
  const Eigen::ArrayXd learned = eigenvalues_ / (eigenvalues_ + std::exp(high));
  const double z = learned.sum();
  const double q = learned.square().sum();
  const double r = (k - z) / (k - q);
  const double missed = ((1 - learned) * (1 - r * learned) * weights_).sum();
  return missed / std::max(1 - (z - r * (z - q)) / n, 0.0);
}

}  // namespace ddsweep::ridge
