// With F'F = V L V' up to the threshold, and F F' = U L U' past it:
//
//   weights = V (gains V'F'z + keeps V'p)   or   p + F'U gains U'(z - F p).
//
// Rounding moves either Gram matrix by at most about eps times its largest eigenvalue. Where that
// bound is too weak, solving a ridge problem of like sensitivity, and taking its residual against
// F itself, measures the error instead.
#include "spectral/eigen_solver.hpp"

#include "ddsweep/linalg/symmetric_eigen.hpp"
#include "ddsweep/linear/kernel.hpp"
#include "ddsweep/linear/trust.hpp"

namespace ddsweep::linear::spectral {
namespace {

class Decomposed {
 public:
  Decomposed(const Problem& problem, const Request& request, const Rule& rule, const Gram& gram)
      : problem_(problem),
        request_(request),
        rule_(rule),

        is_primal_(request.width <= problem.samples()),
        eigen_(gram.dense(std::min(request.width, problem.samples()))),
        values_(eigen_.values().max(0)),
        anchor_(problem.anchor_rhs(request.width)) {
    for (const double penalty : request.penalties) {
      sensitivity_ = std::max(sensitivity_, rule.sensitivity_of(values_, penalty));
    }
    error_ = std::numeric_limits<double>::epsilon() * values_.maxCoeff() * sensitivity_;
    if (rule.is_smooth && error_ > kNegligible && error_ < kRefinable) {
      // Roundings of random sign spread over all directions, and no further gain is believed.
      error_ = std::max(measured_error(), error_ / std::sqrt(real(values_.size())));
    }
  }

  /// Returns the penalties that it leaves.
  std::vector<double> solve(Sink& sink) const {
    // What is left of the anchor may be a small part of it.
    const double allowed =
        problem_.strictness * (problem_.anchor_count() > 0 ? kAllowed / 10 : kAllowed);
    if (!(error_ <= allowed)) return request_.penalties;
    const Columns targets = eigen_.to_basis(is_primal_ ? to_weights(problem_.target_rhs())
                                                       : problem_.dual_rhs(request_.width));
    const Columns anchor =
        is_primal_ && problem_.anchor_count() > 0 ? eigen_.to_basis(anchor_) : Columns();
    std::vector<double> left;
    for (std::span penalties(request_.penalties); !penalties.empty();) {
      const Index count =
          std::min(ceil_div(kColumnsAtOnce, problem_.rhs_count()), std::ssize(penalties));
      solve_some(penalties.first(count), targets, anchor, sink, left);
      penalties = penalties.subspan(count);
    }
    return left;
  }

 private:
  static constexpr double kAllowed = 1e-7;
  static constexpr double kNegligible = 1e-10;
  static constexpr Index kColumnsAtOnce = 240;

  [[nodiscard]] Matrix to_weights(ConstView coefficients) const {
    return problem_.transpose_times(coefficients, request_.width);
  }

  [[nodiscard]] double measured_error() const {
    const double shift = std::max(1 / sensitivity_ - values_[0], 0.0);
    const auto solved = [&](const Matrix& rhs) -> Matrix {
      return eigen_.from_basis((values_ + shift).inverse().matrix().asDiagonal() *
                               eigen_.to_basis(rhs));
    };
    const Matrix probes = draw_probes(values_.size());
    const Matrix x = solved(probes);
    const Matrix image = is_primal_ ? to_weights(problem_.times(x)) : problem_.times(to_weights(x));
    const double of_probes = solved(probes - image - shift * x).norm() / x.norm();

    // The targets lie mostly along other directions than the solved probes, and may cancel.
    const Matrix found =
        solved(is_primal_ ? to_weights(problem_.targets) : Matrix(problem_.targets));
    const Matrix weights = is_primal_ ? found : to_weights(found);
    const Matrix misses = problem_.targets - problem_.times(weights);
    const Matrix change = is_primal_ ? solved(to_weights(misses) - shift * found)
                                     : to_weights(solved(misses - shift * found));
    return std::max(of_probes, relative_size(change, weights, problem_.outputs));
  }

  void solve_some(std::span<const double> penalties, const Columns& targets, const Columns& anchor,
                  Sink& sink, std::vector<double>& left) const {
    const Index count = problem_.rhs_count();
    Columns moves(values_.size(), count * std::ssize(penalties));
    Columns residuals(is_primal_ ? 0 : moves.rows(), moves.cols());
    for (Index i = 0; i < std::ssize(penalties); ++i) {
      const auto [gains, keeps] = rule_.filter_of(values_, penalties[i]);
      moves.middleCols(i * count, count) = gains.matrix().asDiagonal() * targets;
      if (anchor.size() > 0) {
        moves.middleCols(i * count, count) += keeps.matrix().asDiagonal() * anchor;
      }
      if (!is_primal_) {
        residuals.middleCols(i * count, count) = keeps.matrix().asDiagonal() * targets;
      }
    }
    Matrix weights = eigen_.from_basis(moves);
    const Matrix wanted = problem_.target_rhs();
    if (is_primal_) {
      residuals = wanted.replicate(1, std::ssize(penalties)) - problem_.times(weights);
    } else {
      weights = to_weights(weights);
      weights += anchor_.replicate(1, std::ssize(penalties));
      residuals = eigen_.from_basis(residuals);
    }
    for (Index i = 0; i < std::ssize(penalties); ++i) {
      const ConstView own = weights.middleCols(i * count, count);
      const Matrix residual = residuals.middleCols(i * count, count);
      if (is_primal_ && !keeps_training_loss(penalties[i], own, residual)) {
        left.push_back(penalties[i]);
      } else {
        sink.add({problem_.samples(), request_.width, penalties[i], Solver::kEigen, own,
                  wanted - residual});
      }
    }
  }

  // The error in the weights lies along small singular values, which shrink it in the outputs.
  [[nodiscard]] bool keeps_training_loss(double penalty, ConstView weights,
                                         const Matrix& residual) const {
    const double own = rule_.sensitivity_of(values_, penalty);
    const double per_weight = own == 0 ? 0 : error_ / sensitivity_ * std::sqrt(own);
    for (Index first = 0; first < weights.cols(); first += problem_.outputs) {
      const double scale = (first < problem_.targets.cols() ? 1 : problem_.largest_radius) /
                           std::sqrt(real(problem_.samples()));
      if (!keeps_loss(scale * per_weight * weights.middleCols(first, problem_.outputs).norm(),
                      scale * residual.middleCols(first, problem_.outputs).norm())) {
        return false;
      }
    }
    return true;
  }

  const Problem& problem_;
  const Request& request_;
  const Rule& rule_;

  bool is_primal_;
  SymmetricEigen eigen_;
  Eigen::ArrayXd values_;
  Matrix anchor_;
  double sensitivity_ = 0;  // the largest of any penalty
  double error_ = 0;        // relative, at that sensitivity
};

}  // namespace

std::vector<Request> solve_by_eigenvalues(const Problem& problem, Requests requests,
                                          const Rule& rule, Sink& sink) {
  const auto [narrow, wide] = split_at(requests, problem.samples());
  std::vector<Request> left;
  const auto solve = [&](const Request& request, const Gram& gram) {
    for (const double penalty : Decomposed(problem, request, rule, gram).solve(sink)) {
      add_request(left, request.width, penalty);
    }
  };
  if (!narrow.empty()) {
    Gram gram(narrow.back().width);
    problem.source.for_each_tile(0, problem.samples(), gram.size(), [&](Index, ConstView tile) {
      gram.add_outer_products(tile.transpose());
    });
    for (const Request& request : narrow) solve(request, gram);
  }
  if (wide.empty()) return left;
  Kernel kernel(problem);
  for (const Request& request : wide) {
    kernel.grow_to(request.width);
    solve(request, kernel.gram());
  }
  return left;
}

}  // namespace ddsweep::linear::spectral
