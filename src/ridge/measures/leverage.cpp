// With u the row of U for one example, b the right-hand sides and g = 1 / (s^2 + penalty), the
// example's residual and its 1 - H_ii each have a part outside the features' span and a part
// inside:
//
//   residual = unfitted + penalty * sum u g U'b,     complement = share + penalty * sum u^2 g.
//
// If leaving the example out lowers the rank, what lies outside is rounding, and is counted with
// the small singular values that it came from. The penalty then cancels, and the quotient stays
// finite at zero.
#include "ridge/measures/leverage.hpp"

#include "ddsweep/linalg/qr.hpp"
#include "ddsweep/linalg/svd.hpp"

namespace ddsweep::linear::ridge {
namespace {

// The examples as vectors in the space of a square matrix that has the features' singular values.
class SquareForm {
 public:
  SquareForm(ConstView features, const Matrix& rhs) : rhs_(rhs) {
    if (features.rows() <= features.cols()) {
      square = triangular_factor(features.transpose());
      square.transposeInPlace();
      return;
    }
    basis_ = features;
    Qr qr(basis_);
    square = qr.upper();
    std::move(qr).form_basis();
    outside_rhs_ = outside(rhs);
  }

  [[nodiscard]] Columns rhs() const {
    return is_tall() ? Columns(basis_.transpose() * rhs_) : Columns(rhs_);
  }

  /// As columns.
  [[nodiscard]] Columns examples(Index first, Index count) const {
    if (is_tall()) return basis_.middleRows(first, count).transpose();
    return Columns::Identity(square.rows(), square.rows()).middleCols(first, count);
  }

  /// Adds the parts of these examples that the square matrix cannot reach.
  void add_outside(Index first, Eigen::ArrayXd& shares, Matrix& unfitted) const {
    if (!is_tall()) return;
    // Near 1 a leverage has lost its complement to rounding. At most 2 * width are above a half.
    std::vector<Index> high;
    for (Index i = 0; i < shares.size(); ++i) {
      if (const double leverage = basis_.row(first + i).squaredNorm(); leverage > 0.5) {
        high.push_back(i);
      } else {
        shares[i] += 1 - leverage;
        unfitted.row(i) += outside_rhs_.row(first + i);
      }
    }
    const std::size_t at_once = ceil_div(basis_.cols(), 16);
    for (std::span<const Index> rest = high; !rest.empty();) {
      const auto some = rest.first(std::min(at_once, rest.size()));
      add_exactly(first, some, shares, unfitted);
      rest = rest.subspan(some.size());
    }
  }

  Columns square;

 private:
  void add_exactly(Index first, std::span<const Index> high, Eigen::ArrayXd& shares,
                   Matrix& unfitted) const {
    Columns units = Columns::Zero(basis_.rows(), std::ssize(high));
    for (Index j = 0; j < units.cols(); ++j) units(first + high[j], j) = 1;
    units = outside(std::move(units));
    for (Index j = 0; j < units.cols(); ++j) {
      shares[high[j]] += units.col(j).squaredNorm();
      unfitted.row(high[j]) += units.col(j).transpose() * outside_rhs_;
    }
  }

  [[nodiscard]] bool is_tall() const { return basis_.size() > 0; }

  // The second pass removes the rounding of the first.
  [[nodiscard]] Columns outside(Columns x) const {
    for (int pass = 0; pass < 2; ++pass) x.noalias() -= basis_ * (basis_.transpose() * x);
    return x;
  }

  const Matrix& rhs_;
  Columns basis_;
  Columns outside_rhs_;
};

}  // namespace

std::vector<Leverage> leverages_by_svd(ConstView features, const Matrix& rhs,
                                       std::span<const double> penalties) {
  const Index samples = features.rows();
  const Index rows_at_once = std::max<Index>(std::min(samples, features.cols()) / 8, 64);
  SquareForm form(features, rhs);
  const Svd svd(form.square, std::max(samples, features.cols()));
  const Matrix along = svd.along_left(form.rhs());
  const bool spans_all = svd.rank() == samples;
  const Eigen::VectorXd dropped = (svd.values() == 0).cast<double>();

  std::vector<Leverage> leverages;
  for (const double penalty : penalties) {
    leverages.push_back({Matrix(samples, rhs.cols()), Eigen::ArrayXd(samples),
                         real(svd.rank()) - penalty * svd.inverse_squares(penalty).sum()});
    if (!spans_all) leverages.back().unlimited.emplace(samples, rhs.cols());
  }
  for (Index first = 0; first < samples; first += rows_at_once) {
    const Index count = std::min(rows_at_once, samples - first);
    const Matrix rows = svd.along_left(form.examples(first, count)).transpose();
    const Matrix squares = rows.cwiseAbs2();
    Eigen::ArrayXd shares = squares * dropped;
    Matrix unfitted = rows * (dropped.asDiagonal() * along);
    form.add_outside(first, shares, unfitted);
    // Without an example, the square of the least singular value is share / sum (u / s)^2.
    const Matrix reaches = squares * svd.inverse_squares(0).matrix().asDiagonal();
    const Eigen::ArrayXd reach = reaches.rowwise().sum();

    for (std::size_t k = 0; k < penalties.size(); ++k) {
      Leverage& leverage = leverages[k];
      const Eigen::VectorXd inverse = svd.inverse_squares(penalties[k]);
      leverage.residuals.middleRows(first, count) = rows * (inverse.asDiagonal() * along);
      leverage.complements.segment(first, count) = squares * inverse;
      for (Index i = 0; i < count && !spans_all; ++i) {
        auto whole = leverage.unlimited->row(first + i);
        whole = unfitted.row(i) + penalties[k] * leverage.residuals.row(first + i);
        const double complement = shares[i] + penalties[k] * leverage.complements[first + i];
        leverage.unlimited_total += complement;
        if (shares[i] > std::pow(svd.cut(), 2) * reach[i]) {
          leverage.residuals.row(first + i) = whole;
          leverage.complements[first + i] = complement;
        } else {
          const double gain = reaches.row(i).dot(inverse) / reach[i];
          leverage.residuals.row(first + i) += gain * unfitted.row(i);
          leverage.complements[first + i] += gain * shares[i];
        }
      }
    }
  }
  return leverages;
}

}  // namespace ddsweep::linear::ridge
