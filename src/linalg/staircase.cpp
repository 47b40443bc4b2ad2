#include "ddsweep/linalg/staircase.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <Eigen/Householder>

#include "ddsweep/linalg/wide_product.hpp"

namespace ddsweep {
namespace {

constexpr double kRoundoff = std::numeric_limits<double>::epsilon();

// Clears the block's first column below its first row, with one reflector.
void reflect_block(Eigen::Ref<Columns> block) {
  if (block.rows() == 1) return;
  double scale = 0;
  double kept = 0;
  auto below = block.col(0).tail(block.rows() - 1);
  block.col(0).makeHouseholderInPlace(scale, kept);
  parallel_rows(block.cols() - 1, block.rows(), [&](Index first, Index count) {
    Eigen::RowVectorXd work(count);
    block.middleCols(1 + first, count).applyHouseholderOnTheLeft(below, scale, work.data());
  });
  block(0, 0) = kept;
  below.setZero();
}

}  // namespace

Staircase::Staircase(Columns upper, Index columns)
    : triangle_(std::move(upper)),
      norms_(triangle_.leftCols(columns).colwise().norm()),
      dropped_(Eigen::ArrayXd::Zero(columns)) {
  // Only a guess, which `quality` judges.
  constexpr double kDependent = 1e-9;
  for (Index column = 0, rank = 0; column < columns; ++column) {
    auto rest = triangle_.block(rank, column, column + 1 - rank, triangle_.cols() - column);
    if (const double left = rest.col(0).norm(); left <= kDependent * norms_[column]) {
      dropped_[column] = left;
      rest.col(0).setZero();
      dependent_.push_back(column);
    } else {
      reflect_block(rest);
      independent_.push_back(column);
      ++rank;
    }
  }
  const Index rank = std::ssize(independent_);
  carried_ = triangle_.rightCols(triangle_.cols() - columns);
  combinations_.resize(rank, columns - rank);
  for (Index i = 0; i < columns - rank; ++i) {
    combinations_.col(i) = triangle_.col(dependent_[i]).head(rank);
  }
  for (Index i = 0; i < rank; ++i) triangle_.col(i) = triangle_.col(independent_[i]);
  parallel_pieces(combinations_.cols(), kPanelDepth, [&](Index first, Index count) {
    triangle_.topLeftCorner(rank, rank)
        .triangularView<Eigen::Upper>()
        .solveInPlace(combinations_.middleCols(first, count));
  });
  Gram gram(combinations_.cols());
  gram.add_outer_products(combinations_.transpose());
  factored_ = null_factor_.factor_in_place(gram.release(), combinations_.cols(), 1);
}

Index Staircase::rank(Index width) const {
  return std::ranges::lower_bound(independent_, width) - independent_.begin();
}

Matrix Staircase::solve(ConstView coordinates, Index width) const {
  Columns solved = coordinates.topRows(rank(width));
  triangle_.topLeftCorner(solved.rows(), solved.rows())
      .triangularView<Eigen::Upper>()
      .solveInPlace(solved);
  Matrix x = Matrix::Zero(width, solved.cols());
  for (Index i = 0; i < solved.rows(); ++i) x.row(independent_[i]) = solved.row(i);
  return x;
}

Matrix Staircase::solve_transposed(ConstView x) const {
  Columns solved(rank(x.rows()), x.cols());
  for (Index i = 0; i < solved.rows(); ++i) solved.row(i) = x.row(independent_[i]);
  triangle_.topLeftCorner(solved.rows(), solved.rows())
      .transpose()
      .triangularView<Eigen::Lower>()
      .solveInPlace(solved);
  return solved;
}

// The second pass removes the rounding of the first.
Matrix Staircase::without_null_part(Matrix x) const {
  const Index count = rank(x.rows());
  const auto combinations = combinations_.topLeftCorner(count, x.rows() - count);
  for (int pass = 0; pass < 2; ++pass) {
    Matrix own(count, x.cols());
    for (Index i = 0; i < count; ++i) own.row(i) = x.row(independent_[i]);
    Matrix along = -wide_product(combinations.transpose(), own);
    for (Index i = 0; i < along.rows(); ++i) along.row(i) += x.row(dependent_[i]);
    null_factor_.solve(along);
    add_wide_product(own, combinations, along);
    for (Index i = 0; i < count; ++i) x.row(independent_[i]) = own.row(i);
    for (Index i = 0; i < along.rows(); ++i) x.row(dependent_[i]) -= along.row(i);
  }
  return x;
}

Staircase::Quality Staircase::quality(ConstView probes, Index longer_side) const {
  constexpr double kMargin = 100;
  constexpr double kMostProjectionError = 1e-5;  // of one pass
  const Index width = probes.rows();
  const Index count = rank(width);
  const auto combinations = combinations_.topLeftCorner(count, width - count);
  if (count == 0 || width - count > factored_ ||
      !(kRoundoff * combinations.squaredNorm() <= kMostProjectionError)) {
    return {};
  }
  Eigen::VectorXd norms(count);
  for (Index i = 0; i < count; ++i) norms[i] = norms_[independent_[i]];
  double doubt = norms.maxCoeff();
  for (const auto one : combinations.colwise()) {
    doubt = std::max(doubt, one.cwiseProduct(norms).norm());
  }
  doubt = 4 * kRoundoff * doubt + dropped_.head(width).maxCoeff();

  const Matrix solved = solve_transposed(without_null_part(probes));
  const double probe_norm = std::sqrt(real(probes.cols()));
  const double inverse_norm = solved.norm() / probe_norm;
  // The largest singular value lies between the norm of any row or column and that of all.
  const Eigen::RowVectorXd top = triangle_.row(0).head(count);
  const double least =
      std::max(norms_.head(width).maxCoeff(), std::hypot(top.norm(), (top * combinations).norm()));
  const double cut = real(longer_side) * kRoundoff;
  return {2 * dropped_.head(width).matrix().norm() <= cut * least &&
              kMargin * inverse_norm * cut * norms_.head(width).matrix().norm() <= 1,
          doubt, inverse_norm, without_null_part(solve(solved, width)).norm() / probe_norm};
}

}  // namespace ddsweep
