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
#include "ddsweep/linalg/symmetric_eigen.hpp"
#include "ddsweep/linalg/wide_product.hpp"

namespace ddsweep::linear::ridge {
namespace {

Columns kernel_of(const FeatureSettings& settings, const ConstView& first,
                  const ConstView& second) {
  auto kernel = wide_product<Columns>(first, second.transpose());
  const Eigen::VectorXd squares = first.rowwise().squaredNorm();
  parallel_rows(kernel.cols(), kernel.rows(), [&](Index start, Index count) {
    for (Index j = start; j < start + count; ++j) {
      apply_kernel(settings, first.cols(), second.row(j).squaredNorm(),
                   std::span(squares.data(), squares.size()),
                   std::span(kernel.col(j).data(), kernel.rows()));
    }
  });
  return kernel;
}

// The lower triangle, and some of the rest.
Columns kernel_of(const FeatureSettings& settings, const Matrix& inputs) {
  constexpr Index kColumns = 512;
  auto kernel = large_matrix<Columns>(inputs.rows(), inputs.rows());
  for (Index first = 0; first < inputs.rows(); first += kColumns) {
    const Index rows = inputs.rows() - first;
    const Index columns = std::min(kColumns, rows);
    kernel.block(0, first, first, columns).setZero();
    kernel.block(first, first, rows, columns) =
        kernel_of(settings, inputs.bottomRows(rows), inputs.middleRows(first, columns));
  }
  return kernel;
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

Theory::Theory(const FeatureSettings& settings, const Dataset& data, Index count) {
  const Examples examples = draw_examples(data, 0, count);
  Columns targets = to_matrix<double>(data.target_scale.centred(examples.targets), count);
  eigenvalues_ =
      eigenvalues_along(kernel_of(settings, to_matrix<double>(examples.inputs)), targets) /
      real(count);
  weights_ = targets.rowwise().squaredNorm() / real(count);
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
    : overlaps_(Columns::Zero(train.rows, train.rows)),
      alignments_(Columns::Zero(train.rows, test_targets.cols())),
      target_square_(test_targets.squaredNorm() / real(test.rows())) {
  constexpr Index kTile = 1024;
  const Matrix inputs = to_matrix<double>(train);
  const SymmetricEigen eigen(kernel_of(settings, inputs));
  eigenvectors_ = eigen.from_basis(Columns::Identity(train.rows, train.rows));
  // A floor at the rounding error, so that duplicate examples do not divide by zero.
  eigenvalues_ = eigen.values().max(1e-15 * eigen.values().maxCoeff());
  const double share = 1 / real(test.rows());
  for (Index row = 0; row < test.rows(); row += kTile) {
    const Matrix tile =
        to_matrix<double>(test.table().slice(row, std::min(kTile, test.rows() - row)));
    const auto along = wide_product<Columns>(kernel_of(settings, tile, inputs), eigenvectors_);
    add_wide_product(overlaps_, along.transpose(), along, share);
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
