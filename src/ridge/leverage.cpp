// Below the threshold, example i's leave-one-out residual is r_i / (1 - H_ii), with H the hat
// matrix. From there on both vanish with the penalty, and it is c_i / A_ii with A = inverse(F F' +
// penalty) and c = A (z - F p). What a Cholesky factor cannot give accurately comes from a QR
// factor, whose error is the square root of its, and failing that from an SVD.
#include <algorithm>

#include "ridge/cholesky.hpp"
#include "ridge/diagnostics.hpp"
#include "ridge/solvers.hpp"
#include "ridge/svd.hpp"
#include "ridge/trust.hpp"

namespace ddsweep::ridge {
namespace {

using Take = std::function<void(Index, double, const Leverage&)>;

constexpr double kGoodEnough = 3e-7;

Matrix dual_sides(const Problem& problem, Index width) {
  return problem.target_sides() - problem.features.leftCols(width) * problem.anchor_sides(width);
}

// Uses up the factor. `most_error` is for the estimate of trust.hpp.
std::optional<Leverage> from_dual_factor(Cholesky& factor, const Matrix& sides, double penalty,
                                         double diagonal, double most_error) {
  Matrix solved(sides.rows(), sides.cols() + kProbes);
  solved << sides, draw_probes(sides.rows());
  factor.solve(solved);
  if (expected_error(diagonal, solved.rightCols(kProbes)) > most_error) return std::nullopt;
  const Eigen::ArrayXd inverse = factor.into_inverse_diagonal(sides.rows());
  return Leverage{solved.leftCols(sides.cols()), inverse,
                  real(sides.rows()) - penalty * inverse.sum()};
}

Leverage from_svd(const Svd& svd, const Matrix& sides, double penalty) {
  const auto inside = svd.left.leftCols(svd.rank);
  const auto outside = svd.left.rightCols(svd.left.cols() - svd.rank);
  const Eigen::VectorXd inverse = (svd.values.head(svd.rank).square() + penalty).inverse();
  Leverage leverage{inside * (inverse.asDiagonal() * (inside.transpose() * sides)),
                    (inside.cwiseAbs2() * inverse).array(),
                    real(svd.rank) - penalty * inverse.sum()};
  if (outside.cols() == 0) return leverage;
  // Times the penalty, so that what lies outside the features' span stays finite at zero. An
  // example with nothing there keeps its terms as they are, which is the limit.
  const Matrix unfitted = outside * (outside.transpose() * sides);
  const Eigen::ArrayXd share = outside.rowwise().squaredNorm();
  leverage.unlimited = (unfitted + penalty * leverage.residuals).eval();
  leverage.unlimited_total = (share + penalty * leverage.complements).sum();
  for (Index i = 0; i < sides.rows(); ++i) {
    if (share[i] < std::numeric_limits<double>::epsilon()) continue;
    leverage.residuals.row(i) = leverage.unlimited->row(i);
    leverage.complements[i] = share[i] + penalty * leverage.complements[i];
  }
  return leverage;
}

void primal_leverages(const Problem& problem, std::span<const Request> requests,
                      const std::function<bool()>& stopping, const Take& take,
                      std::vector<Request>& left) {
  const auto features = problem.features.leftCols(requests.back().width);
  Columns gram = zero_gram(features.cols());
  add_outer_products(gram, features.transpose());
  Cholesky cholesky;
  for (const double penalty : all_penalties(requests)) {
    if (stopping()) return;
    const std::vector<Index> widths = widths_with(requests, penalty);
    const Index factored = cholesky.factor_most(gram, widths, penalty);
    // The hat matrix at a width is Q Q', with Q' that many rows of this.
    Matrix orthonormal = features.leftCols(factored).transpose();
    cholesky.forward(orthonormal);
    Matrix halfway(factored, problem.pulls() + kProbes);
    halfway << penalty * problem.anchor_stream.topRows(factored), draw_probes(factored);
    cholesky.forward(halfway);
    Matrix steps(factored, problem.sides());
    steps << orthonormal * problem.targets, halfway.leftCols(problem.pulls());

    Leverage sums{problem.target_sides(), Eigen::ArrayXd::Ones(problem.samples())};
    Index done = 0;
    for (const Index width : widths) {
      if (width <= factored) {
        const auto rows = orthonormal.middleRows(done, width - done);
        sums.residuals.noalias() -= rows.transpose() * steps.middleRows(done, width - done);
        for (const auto& row : rows.rowwise()) sums.complements -= row.array().square().transpose();
        done = width;
        Matrix probes = halfway.topRightCorner(width, kProbes);
        cholesky.backward(probes);
        // An error of the whole hat matrix is spread over its diagonal.
        const double error =
            expected_error(rms_diagonal(gram, width), probes) / real(problem.samples()) +
            kGramRounding;
        if (3 * error <= kGoodEnough * sums.complements.minCoeff()) {
          Leverage leverage{sums.residuals, sums.complements,
                            real(problem.samples()) - sums.complements.sum()};
          leverage.residuals.rightCols(problem.pulls()) *= problem.anchor_scale(width).asDiagonal();
          take(width, penalty, leverage);
          continue;
        }
      }
      add_request(left, width, penalty);
    }
  }
}

void dual_leverages(const Problem& problem, std::span<const Request> requests,
                    const std::function<bool()>& stopping, const Take& take,
                    std::vector<Request>& left) {
  const Index samples = problem.samples();
  Columns kernel = zero_gram(samples);
  Cholesky cholesky;
  Index done = 0;
  for (const auto& [width, penalties] : requests) {
    add_outer_products(kernel, problem.features.middleCols(done, width - done));
    done = width;
    const Matrix sides = dual_sides(problem, width);
    for (const double penalty : penalties) {
      if (stopping()) return;
      std::optional<Leverage> leverage;
      if (cholesky.factor(kernel, samples, penalty) == samples) {
        leverage =
            from_dual_factor(cholesky, sides, penalty, rms_diagonal(kernel, samples), kGoodEnough);
      }
      leverage ? take(width, penalty, *leverage) : add_request(left, width, penalty);
    }
  }
}

}  // namespace

void for_each_leverage(const Problem& problem, std::span<const Request> requests,
                       const std::function<bool()>& stopping, const Take& take) {
  std::vector<Request> left;
  const std::size_t split = first_dual(requests, problem.samples() - 1);
  if (split > 0) primal_leverages(problem, requests.first(split), stopping, take, left);
  if (split < requests.size()) {
    dual_leverages(problem, requests.subspan(split), stopping, take, left);
  }

  Cholesky factor;
  for (const auto& [width, penalties] : left) {
    const auto features = problem.features.leftCols(width);
    const Matrix sides = dual_sides(problem, width);
    std::optional<Svd> svd;
    for (const double penalty : penalties) {
      if (stopping()) return;
      std::optional<Leverage> leverage;
      if (!svd) {
        factor.factor_by_qr(features, penalty);
        leverage = from_dual_factor(factor, sides, penalty,
                                    features.squaredNorm() / real(problem.samples()), kRefinable);
        if (!leverage) svd.emplace(features, Svd::Vectors::kAllLeft);
      }
      take(width, penalty, leverage ? *leverage : from_svd(svd.value(), sides, penalty));
    }
  }
}

}  // namespace ddsweep::ridge
