// For each output, minimise |F w - z|^2 + penalty |w - radius p|^2, with F the first `width`
// columns of the features and p a unit vector. The solution is linear in z and in the radius:
//
//   w = fit + radius * anchor_part,
//
// where `fit` solves the problem for p = 0 and `anchor_part` solves it for z = 0. So every solver
// works on one matrix of right-hand sides: a block of columns for each set of targets, then a block
// for the anchor part.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ddsweep/core/error.hpp"
#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/training_features.hpp"

namespace ddsweep::linear {

/// A view of numbers that live elsewhere.
struct Problem {
  const TrainingFeatures& source;
  ConstView targets;        ///< one block of `outputs` columns for each level of label noise
  ConstView anchor_stream;  ///< the largest width x outputs, or no columns if every radius is zero
  Index outputs = 0;
  double largest_radius = 0;
  /// A factor, at most 1, on the errors at which solvers stop improving a solution.
  double strictness = 1;
  /// One over the norm of p for each output, where that is not 1: the radius counts in deviations
  /// of standardised targets.
  std::span<const double> target_factors{};

  /// The same with only the first examples.
  [[nodiscard]] Problem first(Index count) const {
    return {source,     targets.topRows(count), anchor_stream, outputs, largest_radius,
            strictness, target_factors};
  }
  /// samples x the largest width. Only for a problem whose features are held.
  [[nodiscard]] ConstView features() const { return source.held().topRows(samples()); }

  [[nodiscard]] Index samples() const { return targets.rows(); }
  [[nodiscard]] Index anchor_count() const { return anchor_stream.cols(); }
  [[nodiscard]] Index rhs_count() const { return targets.cols() + anchor_count(); }

  /// What takes columns of the anchor stream that have these norms to p.
  [[nodiscard]] Eigen::RowVectorXd anchor_scale_for(Eigen::RowVectorXd norms) const {
    for (Index k = 0; k < norms.size() && !target_factors.empty(); ++k) {
      norms[k] *= target_factors[k];
    }
    return norms.cwiseInverse();
  }
  /// The same for the stream cut at `width`.
  [[nodiscard]] Eigen::RowVectorXd anchor_scale(Index width) const {
    Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(anchor_count());
    for (Index row = 0; row < width && anchor_count() > 0; ++row) {
      squares += anchor_stream.row(row).cwiseAbs2();
    }
    return anchor_scale_for(squares.cwiseSqrt());
  }

  /// p, or no columns.
  [[nodiscard]] Matrix anchor(Index width) const {
    return anchor_stream.topRows(width) * anchor_scale(width).asDiagonal();
  }
  /// What the penalty pulls each right-hand side towards: [0 | p].
  [[nodiscard]] Matrix anchor_rhs(Index width) const {
    Matrix all = Matrix::Zero(width, rhs_count());
    all.rightCols(anchor_count()) = anchor(width);
    return all;
  }
  /// What each right-hand side is fitted to: [z | 0].
  [[nodiscard]] Matrix target_rhs() const {
    Matrix all = Matrix::Zero(samples(), rhs_count());
    all.leftCols(targets.cols()) = targets;
    return all;
  }
  /// [z | -F p]
  [[nodiscard]] Matrix dual_rhs(Index width) const {
    Matrix all = target_rhs();
    all.rightCols(anchor_count()) = -times(anchor(width));
    return all;
  }

  /// The features from column `first` on, times as many rows of weights.
  [[nodiscard]] Matrix times(ConstView weights, Index first = 0) const;
  /// The transpose of the features from column `first` up to `end`, times the coefficients.
  [[nodiscard]] Matrix transpose_times(ConstView coefficients, Index end, Index first = 0) const;
};

/// Stored as numbers: add to them, never renumber.
enum class Solver : std::uint8_t {
  kPrimal = 1,
  kIncrementalPrimal,
  kDual,
  kWoodbury,
  kLanczos,
  kIncrementalDual,
  kSvd,
  kEigen,
  kNewton,
  kQr,
};

struct Solution {
  Index samples;
  Index width;
  double penalty;  ///< as its Method gives it
  Solver solver;
  ConstView weights;  ///< width x right-hand sides
  std::optional<Matrix> train_outputs =
      {};  ///< samples x right-hand sides, if the solver has them for free
};

/// The solutions for one penalty at many widths. Those at the base width, the height of `basis`
/// less that of `steps`, are the first columns of `basis`. Each further width adds the next column
/// times the next row of `steps`. The anchor part is for the anchor stream as drawn, not yet of
/// unit norm.
struct Family {
  Index samples;
  double penalty;
  Solver solver;
  std::vector<Index> widths;  ///< those that are wanted
  Matrix basis;
  Matrix steps;
};

class Sink {
 public:
  virtual ~Sink() = default;
  /// They have one number of samples. The more come together, the more threads can share the work.
  virtual void add(std::span<const Solution> solutions) = 0;
  void add(const Solution& solution) { add({&solution, 1}); }
  virtual void add(Family family) = 0;
  /// In place of a solution.
  virtual void give_up(Index /*samples*/, Index /*width*/, double /*penalty*/,
                       std::string_view why) {
    fail("{}", why);
  }
};

}  // namespace ddsweep::linear
