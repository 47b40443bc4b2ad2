// With M = F F' + shift, A its inverse and x0 = A b, the solution for a penalty of shift + d is
//
//   x = x0 - d y,   where (I + d A) y = A x0.
//
// All penalties share the Krylov space of A and A x0, so one Lanczos recurrence for each column
// serves them all. Adding its last residual to y leaves a residual r in the equations for x that is
// d^2 times as large. With m the least eigenvalue of F F' + penalty, x is then off by at most
// |r| / m, and the weights F'x by at most |r| / sqrt(max(m, 4 penalty)). Both have to be small:
// where rows repeat, most of x lies where F' cancels it.
#include "ridge/solvers/lanczos.hpp"

#include <algorithm>

#include "ddsweep/linear/trust.hpp"

namespace ddsweep::linear::ridge {
namespace {

using PerColumn = Eigen::Array<double, 1, Eigen::Dynamic>;

PerColumn column_dots(const Matrix& first, const Matrix& second) {
  PerColumn dots = PerColumn::Zero(first.cols());
  for (Index row = 0; row < first.rows(); ++row) {
    dots += first.row(row).array() * second.row(row).array();
  }
  return dots;
}

void add_scaled(Matrix& sum, const Matrix& term, const PerColumn& scale) {
  parallel_rows(sum.rows(), sum.cols(), [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) {
      sum.row(row).array() += scale * term.row(row).array();
    }
  });
}

// Returns the norms. A column that is zero has converged, and stays zero.
PerColumn normalise(Matrix& vectors) {
  PerColumn norms = column_dots(vectors, vectors).sqrt();
  const PerColumn scale = (norms > 0).select(norms.inverse(), 0);
  vectors.array().rowwise() *= scale;
  return norms;
}

// The elimination of I + d T, one row for each step, where T is the Lanczos tridiagonal matrix.
class ShiftedSystem {
 public:
  ShiftedSystem(const ShiftedSolution& known, double penalty, const PerColumn& start_norms)
      : known_(known), penalty_(penalty), offset_(penalty - known.shift), rhs_{start_norms} {
    // A first guess, which `judge` corrects.
    allowed_ = std::abs(offset_) / 4 * column_dots(known.solved, known.solved).sqrt();
    allowed_.head(allowed_.size() - kProbes) *= known.tolerance;
    allowed_.tail(kProbes) *= 1e-3;
    if (offset_ == 0) solution = known.solved;
  }

  [[nodiscard]] bool is_open() const { return !solution && !hopeless_; }

  void extend(const PerColumn& diagonal, const PerColumn& coupling, std::span<const Matrix> basis) {
    PerColumn pivot = 1 + offset_ * diagonal;
    if (!pivots_.empty()) pivot -= couplings_.back().square() / pivots_.back();
    couplings_.emplace_back(offset_ * coupling);
    rhs_.emplace_back((-couplings_.back() * rhs_.back() / pivot).eval());
    pivots_.push_back(std::move(pivot));
    if (is_within_allowance()) judge(current(basis));
  }

  std::optional<Matrix> solution;

 private:
  [[nodiscard]] bool is_within_allowance() const {
    return (offset_ * offset_ * rhs_.back().abs() <= allowed_).all();
  }

  [[nodiscard]] Matrix current(std::span<const Matrix> basis) const {
    Matrix solved = known_.solved;
    add_scaled(solved, basis.back(), -offset_ * rhs_.back());
    PerColumn coefficient = PerColumn::Zero(solved.cols());
    for (Index step = std::ssize(pivots_) - 1; step >= 0; --step) {
      coefficient = (rhs_[step] - couplings_[step] * coefficient) / pivots_[step];
      add_scaled(solved, basis[step], -offset_ * coefficient);
    }
    return solved;
  }

  void judge(Matrix solved) {
    const double least = penalty_ + least_eigenvalue(known_.rhs.rightCols(kProbes),
                                                     solved.rightCols(kProbes), penalty_);
    const PerColumn squares = column_dots(solved, solved);
    // |F'x|^2 is a difference, of which the last part is lost in the error of x.
    const PerColumn weight_squares =
        (1 - 4 * kLanczosTolerance) * column_dots(solved, known_.rhs) - penalty_ * squares;
    const Index rhs = solved.cols() - kProbes;
    hopeless_ = !(weight_squares.head(rhs) >= 0).all();
    allowed_.head(rhs) = known_.tolerance * (least * least * squares)
                                                .min(std::max(least, 4 * penalty_) * weight_squares)
                                                .head(rhs)
                                                .sqrt();
    if (!hopeless_ && is_within_allowance()) solution = std::move(solved);
  }

  const ShiftedSolution& known_;
  double penalty_;
  double offset_;
  PerColumn allowed_;  // for |r|
  bool hopeless_ = false;
  std::vector<PerColumn> rhs_;  // the last is the residual
  std::vector<PerColumn> pivots_;
  std::vector<PerColumn> couplings_;
};

}  // namespace

// The Rayleigh quotient of a solved probe lies a few times above it.
double least_eigenvalue(ConstView probes, ConstView solved_probes, double penalty) {
  constexpr double kQuotientOverLeast = 4.5;
  const double quotient = solved_probes.cwiseProduct(probes).sum() / solved_probes.squaredNorm();
  return std::max(0.0, (quotient - penalty) / kQuotientOverLeast);
}

std::vector<std::optional<Matrix>> solve_shifted(const ShiftedSolution& known,
                                                 std::span<const double> penalties,
                                                 Index most_steps) {
  if (penalties.size() == 1 && penalties[0] == known.shift) return {known.solved};
  std::vector<Matrix> basis{known.solved};
  known.apply_inverse(basis[0]);
  PerColumn coupling = normalise(basis[0]);
  std::vector<ShiftedSystem> systems;
  for (const double penalty : penalties) systems.emplace_back(known, penalty, coupling);

  for (Index step = 0; step < most_steps && std::ranges::any_of(systems, &ShiftedSystem::is_open);
       ++step) {
    Matrix next = basis[step];
    known.apply_inverse(next);
    if (step > 0) add_scaled(next, basis[step - 1], -coupling);
    const PerColumn diagonal = column_dots(next, basis[step]);
    add_scaled(next, basis[step], -diagonal);
    coupling = normalise(next);
    basis.push_back(std::move(next));
    parallel_for(std::ssize(systems), [&](Index i) {
      if (systems[i].is_open()) systems[i].extend(diagonal, coupling, basis);
    });
  }

  std::vector<std::optional<Matrix>> solutions;
  for (ShiftedSystem& system : systems) solutions.push_back(std::move(system.solution));
  return solutions;
}

}  // namespace ddsweep::linear::ridge
