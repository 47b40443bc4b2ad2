// With A = inverse(M) and x0 = A b, the solution for an offset d is
//
//   x = x0 - d y,   where (I + d A) y = A x0.
//
// All offsets share the Krylov space of A and A x0, so one Lanczos recurrence for each column
// serves them all. Solving for the difference keeps the iteration's error out of M's large
// directions, where predictions would magnify it.
#include "ridge/lanczos.hpp"

#include <algorithm>

namespace ddsweep::ridge {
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
  for (Index row = 0; row < sum.rows(); ++row) {
    sum.row(row).array() += scale * term.row(row).array();
  }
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
  ShiftedSystem(double offset, const PerColumn& start_norms)
      : offset_(offset), sides_{start_norms} {}

  [[nodiscard]] bool converged(const PerColumn& allowed) const {
    return offset_ == 0 || (std::abs(offset_) * sides_.back().abs() <= allowed).all();
  }

  void extend(const PerColumn& diagonal, const PerColumn& coupling) {
    PerColumn pivot = 1 + offset_ * diagonal;
    if (!pivots_.empty()) pivot -= couplings_.back().square() / pivots_.back();
    couplings_.emplace_back(offset_ * coupling);
    sides_.emplace_back((-couplings_.back() * sides_.back() / pivot).eval());
    pivots_.push_back(std::move(pivot));
  }

  [[nodiscard]] Matrix solution(Matrix solved, std::span<const Matrix> basis) const {
    PerColumn coefficient = PerColumn::Zero(solved.cols());
    for (Index step = std::ssize(pivots_) - 1; step >= 0; --step) {
      coefficient = (sides_[step] - couplings_[step] * coefficient) / pivots_[step];
      add_scaled(solved, basis[step], -offset_ * coefficient);
    }
    return solved;
  }

 private:
  double offset_;
  std::vector<PerColumn> sides_;  // the last is the residual
  std::vector<PerColumn> pivots_;
  std::vector<PerColumn> couplings_;
};

}  // namespace

std::vector<std::optional<Matrix>> solve_shifted(const std::function<void(View)>& apply_inverse,
                                                 const Matrix& solved,
                                                 std::span<const double> offsets, Index most_steps,
                                                 Index rough) {
  if (offsets.size() == 1 && offsets[0] == 0) return {solved};
  PerColumn allowed = column_dots(solved, solved).sqrt();
  allowed.head(allowed.size() - rough) *= kLanczosTolerance;
  allowed.tail(rough) *= 1e-3;
  std::vector<Matrix> basis{solved};
  apply_inverse(basis[0]);
  PerColumn coupling = normalise(basis[0]);
  std::vector<ShiftedSystem> systems;
  for (const double offset : offsets) systems.emplace_back(offset, coupling);

  const auto converged = [&](const ShiftedSystem& system) { return system.converged(allowed); };
  for (Index step = 0; step < most_steps && !std::ranges::all_of(systems, converged); ++step) {
    Matrix next = basis[step];
    apply_inverse(next);
    if (step > 0) add_scaled(next, basis[step - 1], -coupling);
    const PerColumn diagonal = column_dots(next, basis[step]);
    add_scaled(next, basis[step], -diagonal);
    coupling = normalise(next);
    basis.push_back(std::move(next));
    for (ShiftedSystem& system : systems) {
      if (!converged(system)) system.extend(diagonal, coupling);
    }
  }

  std::vector<std::optional<Matrix>> solutions(systems.size());
  for (std::size_t i = 0; i < systems.size(); ++i) {
    if (converged(systems[i])) solutions[i] = systems[i].solution(solved, basis);
  }
  return solutions;
}

}  // namespace ddsweep::ridge
