// Below the threshold, example i's leave-one-out residual is r_i / (1 - H_ii), with H the hat
// matrix. From there on both vanish with the penalty, and it is c_i / A_ii with A = inverse(F F' +
// penalty) and c = A (z - F p). What a Cholesky factor cannot give accurately comes from a QR
// factor, whose error is the square root of its, and failing that from an SVD.
#include "ridge/measures/diagnostics.hpp"

#include <algorithm>
#include <map>

#include "ddsweep/linalg/wide_product.hpp"
#include "ddsweep/linear/kernel.hpp"
#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/normal_equations.hpp"

namespace ddsweep::linear::ridge {
namespace {

constexpr double kGoodEnough = 3e-7;

// A factor of F F' needs memory for samples^2, so it is for problems that are not much taller than
// they are wide.
bool suits_dual_factor(Index samples, Index width) { return 4 * samples <= 5 * width; }

// Rounding F moves an example's leave-one-out residual by eps sqrt(diagonal / A_ii) |c|. Where rows
// repeat with other targets, c is huge and the residual is not.
bool survives_rounding(const Leverage& leverage, double diagonal) {
  const double spread = std::sqrt(diagonal * leverage.complements.inverse().sum());
  const auto left_out = leverage.residuals.array().colwise() / leverage.complements;
  return (kGramRounding * spread * leverage.residuals.colwise().norm().array() <=
          kGoodEnough * left_out.matrix().colwise().norm().array())
      .all();
}

// `most_error` is for the estimate of trust.hpp.
std::optional<Leverage> from_dual_factor(const Cholesky& factor, const Matrix& rhs, double penalty,
                                         double diagonal, double most_error) {
  Matrix solved(rhs.rows(), rhs.cols() + kProbes);
  solved << rhs, draw_probes(rhs.rows());
  factor.solve(solved);
  if (expected_error(diagonal, solved.rightCols(kProbes)) > most_error) return std::nullopt;
  const Eigen::ArrayXd inverse = factor.inverse_diagonal(rhs.rows());
  Leverage leverage{solved.leftCols(rhs.cols()), inverse,
                    real(rhs.rows()) - penalty * inverse.sum()};
  if (!survives_rounding(leverage, diagonal)) return std::nullopt;
  return leverage;
}

class Diagnosis {
 public:
  Diagnosis(const Problem& problem, const TakeDiagnosis& take) : problem_(problem), take_(take) {}

  void below_threshold(Requests requests) {
    NormalEquations equations(problem_, requests.back().width);
    equations.include(problem_);
    for (const Request& request : requests) {
      find_range(request.width, equations.gram());
    }
    PrimalFactor factor(equations);
    for (const double penalty : all_penalties(requests)) {
      const std::vector<Index> widths = widths_with(requests, penalty);
      factor.factor(problem_, widths.back(), penalty);
      from_primal_factor(factor, widths, penalty);
    }
  }

  void from_threshold(Requests requests) {
    const Index samples = problem_.samples();
    Kernel kernel(problem_);
    for (const auto& [width, penalties] : requests) {
      kernel.grow_to(width);
      find_range(width, kernel.gram());
      const Matrix rhs = problem_.dual_rhs(width);
      for (const double penalty : penalties) {
        std::optional<Leverage> leverage;
        if (cholesky_.factor(kernel.gram(), samples, penalty) == samples) {
          leverage = from_dual_factor(cholesky_, rhs, penalty, kernel.rms_diagonal(), kGoodEnough);
        }
        leverage ? give(width, penalty, *leverage) : add_request(left_, width, penalty);
      }
    }
  }

  /// For what the other two could not vouch for.
  void finish_stably() {
    for (const auto& [width, penalties] : left_) {
      const ConstView features = problem_.features().leftCols(width);
      const Matrix rhs = problem_.dual_rhs(width);
      std::span<const double> rest = penalties;
      // A larger penalty is better conditioned.
      for (; !rest.empty() && suits_dual_factor(features.rows(), width);
           rest = rest.first(rest.size() - 1)) {
        cholesky_.factor_by_qr(features, rest.back());
        const auto leverage =
            from_dual_factor(cholesky_, rhs, rest.back(),
                             features.squaredNorm() / real(features.rows()), kRefinable);
        if (!leverage) break;
        give(width, rest.back(), *leverage);
      }
      if (rest.empty()) continue;
      const std::vector<Leverage> leverages = leverages_by_svd(features, rhs, rest);
      for (std::size_t i = 0; i < rest.size(); ++i) give(width, rest[i], leverages[i]);
    }
  }

 private:
  void find_range(Index width, const Gram& gram) {
    ranges_[width] = singular_range(problem_.features().leftCols(width), gram, cholesky_);
  }

  void give(Index width, double penalty, const Leverage& leverage) const {
    take_(width, penalty, leverage, ranges_.at(width));
  }

  void from_primal_factor(const PrimalFactor& factor, std::span<const Index> widths,
                          double penalty) {
    const double samples = real(problem_.samples());
    // The hat matrix at a width is Q Q', with Q' that many rows of this.
    Matrix orthonormal = copy_of(problem_.features().leftCols(factor.width()).transpose());
    factor.cholesky().forward(orthonormal);
    Leverage sums{problem_.target_rhs(), Eigen::ArrayXd::Ones(problem_.samples())};
    Index done = 0;
    for (const Index width : widths) {
      const Index added = std::min(width, factor.width()) - done;
      const auto rows = orthonormal.middleRows(done, added);
      sums.residuals.noalias() -=
          rows.transpose() * factor.forward_solved().middleRows(done, added);
      for (const auto& row : rows.rowwise()) sums.complements -= row.array().square().transpose();
      done += added;
      // An error of the whole hat matrix is spread over its diagonal.
      const double error = factor.error_at(width) / samples + kGramRounding;
      if (!(3 * error <= kGoodEnough * sums.complements.minCoeff())) {
        add_request(left_, width, penalty);
        continue;
      }
      Leverage leverage{sums.residuals, sums.complements, samples - sums.complements.sum()};
      leverage.residuals.rightCols(problem_.anchor_count()) *=
          problem_.anchor_scale(width).asDiagonal();
      give(width, penalty, leverage);
    }
  }

  const Problem& problem_;

  const TakeDiagnosis& take_;
  PanelCholesky cholesky_;
  std::map<Index, SingularRange> ranges_;
  std::vector<Request> left_;
};

}  // namespace

void diagnose(const Problem& problem, Requests requests, const TakeDiagnosis& take) {
  Diagnosis diagnosis(problem, take);
  const auto [below, rest] = split_at(requests, problem.samples() - 1);
  if (!below.empty()) diagnosis.below_threshold(below);
  if (!rest.empty()) diagnosis.from_threshold(rest);
  diagnosis.finish_stably();
}

}  // namespace ddsweep::linear::ridge
