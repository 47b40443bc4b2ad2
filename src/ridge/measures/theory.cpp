// With eigenvalues e of the kernel, weights v, L = e / (e + g), z = sum L and q = sum L^2, solve
// g (n - z) (k - z) = penalty for the g with z < min(n, k). Then, with r = (k - z) / (k - q),
//
//   risk = (r sum (1 - L)^2 v + (1 - r) sum (1 - L) v) / (1 - (z - r (z - q)) / n).
//
// For one sample with kernel K, the mean prediction is that of kernel regression with the ridge g
// that solves g (k - z) = penalty (Jacot et al., "Implicit regularization of random feature
// models"). With a = inverse(K + g) y, its variance is a'K a / (k - q) times the mean square of
// what that regression leaves unexplained of a test example's features.
#include "ridge/measures/theory.hpp"

#include "ddsweep/data/sample.hpp"
#include "ddsweep/features/kernel.hpp"
#include "ddsweep/linalg/lapack.hpp"

namespace ddsweep::linear::ridge {
namespace {

Columns kernel_of(const FeatureSettings& settings, const ConstView& first,
                  const ConstView& second) {
  Columns kernel = first * second.transpose();
  const Eigen::VectorXd squares = first.rowwise().squaredNorm();
  for (Index j = 0; j < kernel.cols(); ++j) {
    apply_kernel(settings, first.cols(), second.row(j).squaredNorm(),
                 std::span(squares.data(), squares.size()),
                 std::span(kernel.col(j).data(), kernel.rows()));
  }
  return kernel;
}

void check_eigensolver(lapack_int status) {
  check_lapack(status, "the kernel's eigendecomposition");
}

}  // namespace

double effective_ridge(const Eigen::ArrayXd& eigenvalues, double penalty,
                       const std::function<bool(double, double)>& exceeds) {
  double low = std::log(eigenvalues.maxCoeff()) - 40;
  double high = std::log(eigenvalues.sum() + penalty) + 5;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (exceeds(std::exp(middle), (eigenvalues / (eigenvalues + std::exp(middle))).sum()) ? high
                                                                                       : low) =
        middle;
  }
  return std::exp(high);
}

// The eigenvectors themselves are never formed: the targets are carried to the tridiagonal basis.
Theory::Theory(const FeatureSettings& settings, const Dataset& data, Index count)
    : eigenvalues_(count) {
  const Examples examples = draw_examples(data, 0, count);
  const lapack_int size = lapack_size(examples.size());
  const Matrix inputs = to_matrix<double>(examples.inputs);
  Columns work = kernel_of(settings, inputs, inputs);
  Columns targets = to_matrix<double>(data.target_scale.centred(examples.targets), size);
  std::vector<double> couplings(size);
  std::vector<double> reflectors(size);
  check_eigensolver(LAPACKE_dsytrd(LAPACK_COL_MAJOR, 'L', size, work.data(), size,
                                   eigenvalues_.data(), couplings.data(), reflectors.data()));

  check_eigensolver(LAPACKE_dormtr(LAPACK_COL_MAJOR, 'L', 'L', 'T', size,
                                   lapack_size(targets.cols()), work.data(), size,
                                   reflectors.data(), targets.data(), size));
  check_eigensolver(LAPACKE_dstedc(LAPACK_COL_MAJOR, 'I', size, eigenvalues_.data(),
                                   couplings.data(), work.data(), size));
  eigenvalues_ = eigenvalues_.max(0) / size;
  weights_ = (work.transpose() * targets).rowwise().squaredNorm() / size;
}

double Theory::risk(Index samples, Index width, double penalty) const {
  const double n = real(samples);
  const double k = real(width);
  const double ridge = effective_ridge(eigenvalues_, penalty, [&](double g, double z) {
    return z < std::min(n, k) && g * (n - z) * (k - z) > penalty;
  });
  const Eigen::ArrayXd learned = eigenvalues_ / (eigenvalues_ + ridge);
  const double z = learned.sum();
  const double q = learned.square().sum();
  const double r = (k - z) / (k - q);
  const double missed = ((1 - learned) * (1 - r * learned) * weights_).sum();
  return missed / std::max(1 - (z - r * (z - q)) / n, 0.0);
}

SampleTheory::SampleTheory(const FeatureSettings& settings, const Table& train, const Inputs& test,
                           const Columns& test_targets)
    : eigenvalues_(train.rows),
      overlaps_(Columns::Zero(train.rows, train.rows)),
      alignments_(Columns::Zero(train.rows, test_targets.cols())),
      target_square_(test_targets.squaredNorm() / real(test.rows())) {
  constexpr Index kTile = 1024;
  const Matrix inputs = to_matrix<double>(train);
  const lapack_int size = lapack_size(train.rows);
  eigenvectors_ = kernel_of(settings, inputs, inputs);
  check_eigensolver(LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, eigenvectors_.data(), size,
                                   eigenvalues_.data()));
  // A floor at the rounding error, so that duplicate examples do not divide by zero.
  eigenvalues_ = eigenvalues_.max(1e-15 * eigenvalues_.maxCoeff());
  const double share = 1 / real(test.rows());
  for (Index row = 0; row < test.rows(); row += kTile) {
    const auto tile = test.dense<double>().middleRows(row, std::min(kTile, test.rows() - row));
    const Columns along = kernel_of(settings, tile, inputs) * eigenvectors_;
    overlaps_.noalias() += share * along.transpose() * along;
    alignments_.noalias() += share * along.transpose() * test_targets.middleRows(row, tile.rows());
    for (const double square : tile.rowwise().squaredNorm().eval()) {
      double own = square;
      apply_kernel(settings, train.columns, square, {&square, 1}, {&own, 1});
      kernel_diagonal_ += share * own;
    }
  }
}

double SampleTheory::risk(const Columns& train_targets, Index width, double penalty) const {
  const double k = real(width);
  const double ridge = effective_ridge(eigenvalues_, penalty,
                                       [&](double g, double z) { return g * (k - z) > penalty; });
  const Eigen::ArrayXd inverse = (eigenvalues_ + ridge).inverse();
  const Eigen::ArrayXd learned = eigenvalues_ * inverse;
  const Columns solved =
      inverse.matrix().asDiagonal() * (eigenvectors_.transpose() * train_targets);
  const double bias =
      target_square_ + solved.cwiseProduct(overlaps_ * solved - 2 * alignments_).sum();
  const double unexplained =
      kernel_diagonal_ - (overlaps_.diagonal().array() * inverse * (2 - learned)).sum();
  return bias + unexplained * (eigenvalues_ * solved.rowwise().squaredNorm().array()).sum() /
                    std::max(k - learned.square().sum(), 0.0);
}

}  // namespace ddsweep::linear::ridge
