// With K = F F':  (K + penalty) c = [z | -F p],  weights = [0 | p] + F'c,  and the training
// residual is exactly -penalty c. K grows with the width by rank updates; dual_plan.hpp decides
// which widths and penalties share a factorisation.
#include <algorithm>
#include <map>
#include <utility>

#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/band.hpp"
#include "ridge/solvers/dual_plan.hpp"
#include "ridge/solvers/lanczos.hpp"
#include "ridge/solvers/solvers.hpp"

namespace ddsweep::linear::ridge {
namespace {

class DualSolver {
 public:
  DualSolver(const Problem& problem, Sink& sink)
      : problem_(problem),
        sink_(sink),
        kernel_(problem),
        probes_(draw_probes(problem.samples())),
        anchor_image_(Matrix::Zero(problem.samples(), problem.anchor_count())),
        spectrum_{.samples = problem.samples(), .strictness = problem.strictness} {}

  std::vector<Request> solve(Requests requests) {
    while (!requests.empty()) {
      grow_kernel(requests.front().width);
      const BandPlan plan = plan_band(requests, spectrum_, problem_.rhs_count());
      // Nothing is tried again with a factor that was its own, so the last one may eat the kernel.
      const bool is_last = requests.size() == 1 && requests[0].penalties.size() == 1;
      solve_band(requests.first(plan.widths), plan.groups, is_last);
      requests = requests.subspan(plan.widths);

      // What a shared factorisation could not vouch for gets one of its own.
      for (const Request& request : std::exchange(to_retry_, {})) {
        grow_kernel(request.width);
        std::vector<PenaltyGroup> alone;
        for (const double penalty : request.penalties) alone.push_back({penalty, penalty, penalty});
        solve_band({&request, 1}, alone, false);
      }
      rhs_.clear();
    }
    return hopeless_;
  }

 private:
  /// Coefficients that are accurate, and wait to become weights in one product with others.
  struct Pending {
    Index width;
    double penalty;
    Solver solver;
    Matrix coefficients;
  };

  void grow_kernel(Index width) {
    kernel_.grow_to(width);
    spectrum_.feature_square = kernel_.rms_diagonal() / real(width);
  }

  // The right-hand sides, with the probes. A new width must be the largest so far.
  const Matrix& rhs_at(Index width) {
    const auto [place, is_new] =
        rhs_.try_emplace(width, problem_.samples(), problem_.rhs_count() + kProbes);
    if (is_new) {
      const Index added = width - image_width_;
      anchor_image_ +=
          problem_.times(problem_.anchor_stream.middleRows(image_width_, added), image_width_);
      image_width_ = width;
      place->second << problem_.targets, -anchor_image_ * problem_.anchor_scale(width).asDiagonal(),
          probes_;
    }
    return place->second;
  }

  void solve_band(Requests requests, std::span<const PenaltyGroup> groups, bool in_place) {
    for (const Request& request : requests) rhs_at(request.width);
    for (const PenaltyGroup& group : groups) {
      Index widest = 0;
      for (const Request& request : requests) {
        if (!group.members(request).empty()) widest = request.width;
      }
      if (widest == 0) continue;
      const bool factored = in_place ? band_.factor_in_place(kernel_, group.shift)
                                     : band_.factor(kernel_, group.shift, widest);
      // Woodbury's identity is only as accurate as the base that it starts from.
      double base_error = factored ? 0 : std::numeric_limits<double>::infinity();
      std::vector<Matrix> solved(requests.size());
      parallel_for(factored ? std::ssize(requests) + 1 : 0, [&](Index i) {
        if (i == std::ssize(requests)) {
          if (widest > kernel_.width()) {
            base_error = error_of(solved_with(kernel_.width(), probes_));
          }
        } else if (!group.members(requests[i]).empty()) {
          solved[i] = solved_with(requests[i].width, rhs_.at(requests[i].width));
        }
      });
      for (std::size_t i = 0; i < requests.size(); ++i) {
        const auto penalties = group.members(requests[i]);
        if (!penalties.empty()) {
          solve_group(requests[i].width, penalties, group, solved[i], base_error);
        }
      }
    }
    emit_pending();
  }

  [[nodiscard]] Matrix solved_with(Index width, Matrix rhs) const {
    band_.solve(width - kernel_.width(), rhs);
    return rhs;
  }

  // `solved` is the solution at the group's shift.
  void solve_group(Index width, std::span<const double> penalties, const PenaltyGroup& group,
                   const Matrix& solved, double base_error) {
    const auto inverse = [&](View x) { band_.solve(width - kernel_.width(), x); };
    std::vector<std::optional<Matrix>> solutions(penalties.size());
    if (base_error <= kRefinable) {
      base_error = std::max(base_error, error_of(solved.rightCols(kProbes)));
      const double most_steps = std::min(3 * expected_solves(group, spectrum_, width) + 20, 300.0);
      solutions = solve_shifted(
          {group.shift, problem_.strictness * kLanczosTolerance, inverse, rhs_at(width), solved},
          penalties, static_cast<Index>(most_steps));
    }
    for (std::size_t i = 0; i < penalties.size(); ++i) {
      const double penalty = penalties[i];
      if (const auto& solution = solutions[i]) {
        if (i == 0) observe_spectrum(width, penalty, solution->rightCols(kProbes));
        const double error = std::max(base_error, error_of(solution->rightCols(kProbes)));
        const Solver solver = penalty != group.shift    ? Solver::kLanczos
                              : width > kernel_.width() ? Solver::kWoodbury
                                                        : Solver::kDual;
        Pending found{width, penalty, solver, solution->leftCols(problem_.rhs_count())};
        if (error <= problem_.strictness * kAccurate) {
          pending_.push_back(std::move(found));
          continue;
        }
        if (penalty == group.shift && error <= kRefinable && refine_and_emit(found)) continue;
      }
      const bool had_own_factor = penalty == group.shift && width == kernel_.width();
      add_request(had_own_factor ? hopeless_ : to_retry_, width, penalty);
    }
  }

  [[nodiscard]] double error_of(ConstView solved_probes) const {
    return expected_error(kernel_.rms_diagonal(), solved_probes);
  }

  // A penalty far above the least eigenvalue hides it.
  void observe_spectrum(Index width, double penalty, ConstView solved_probes) {
    if (penalty > spectrum_.least_eigenvalue(width) && penalty > least_observed_penalty_) return;
    least_observed_penalty_ = std::min(least_observed_penalty_, penalty);
    spectrum_.observe_least_eigenvalue(width, least_eigenvalue(probes_, solved_probes, penalty));
  }

  // By the residual against the features themselves. The coefficients give the training loss, so
  // they must settle as well as the weights.
  bool refine_and_emit(Pending& found) {
    Matrix weights = problem_.anchor_rhs(found.width) +
                     problem_.transpose_times(found.coefficients, found.width);
    for (Refinement refinement(problem_.strictness);;) {
      Matrix change =
          problem_.target_rhs() - problem_.times(weights) - found.penalty * found.coefficients;
      band_.solve(found.width - kernel_.width(), change);
      found.coefficients += change;
      const Matrix weight_change = problem_.transpose_times(change, found.width);
      weights += weight_change;
      const double error = std::max(relative_size(change, found.coefficients, problem_.outputs),
                                    relative_size(weight_change, weights, problem_.outputs));
      if (refinement.goes_on(error)) continue;
      if (error > kAccurate) return false;
      break;
    }
    emit({&found, 1}, weights);
    return true;
  }

  void emit_pending() {
    constexpr Index kColumnsAtOnce = 120;  // enough for a product to run near its peak
    const Index rhs_count = problem_.rhs_count();
    std::ranges::stable_sort(pending_, {}, &Pending::width);
    for (std::span<const Pending> rest = pending_; !rest.empty();) {
      // All of one width go together, since narrower ones beside them would be padded.
      const Index width =
          rest[std::min(std::ssize(rest), ceil_div(kColumnsAtOnce, rhs_count)) - 1].width;
      const std::span some(rest.begin(),
                           std::ranges::upper_bound(rest, width, {}, &Pending::width));
      rest = rest.subspan(some.size());
      Matrix coefficients(problem_.samples(), rhs_count * std::ssize(some));
      parallel_rows(coefficients.rows(), coefficients.cols(), [&](Index row, Index rows) {
        for (Index i = 0; i < std::ssize(some); ++i) {
          coefficients.block(row, i * rhs_count, rows, rhs_count) =
              some[i].coefficients.middleRows(row, rows);
        }
      });
      Matrix weights = problem_.transpose_times(coefficients, some.back().width);
      parallel_for(problem_.anchor_count() > 0 ? std::ssize(some) : 0, [&](Index i) {
        weights.block(0, i * rhs_count + problem_.targets.cols(), some[i].width,
                      problem_.anchor_count()) += problem_.anchor(some[i].width);
      });
      emit(some, weights);
    }
    pending_.clear();
  }

  // `weights` has a block of columns for each.
  void emit(std::span<const Pending> all, ConstView weights) {
    const Index count = problem_.rhs_count();
    const auto own = [&](Index i) { return weights.block(0, i * count, all[i].width, count); };
    std::vector<std::optional<Matrix>> train_outputs(all.size());
    parallel_for(std::ssize(all), [&](Index i) {
      const auto& [width, penalty, solver, coefficients] = all[i];
      if (!loses_to_cancellation(problem_, spectrum_.feature_square * real(width), coefficients,
                                 own(i))) {
        train_outputs[i] = problem_.target_rhs() - penalty * coefficients;
      }
    });
    std::vector<Solution> solutions;
    for (Index i = 0; i < std::ssize(all); ++i) {
      if (train_outputs[i]) {
        solutions.push_back({problem_.samples(), all[i].width, all[i].penalty, all[i].solver,
                             own(i), std::move(train_outputs[i])});
      } else {
        add_request(hopeless_, all[i].width, all[i].penalty);
      }
    }
    sink_.add(solutions);
  }

  const Problem& problem_;
  Sink& sink_;
  Kernel kernel_;
  Matrix probes_;
  Matrix anchor_image_;  // features times the anchor stream, up to image_width_
  Index image_width_ = 0;
  std::map<Index, Matrix> rhs_;
  Spectrum spectrum_;
  double least_observed_penalty_ = std::numeric_limits<double>::infinity();
  Band band_;
  std::vector<Pending> pending_;
  std::vector<Request> to_retry_;
  std::vector<Request> hopeless_;
};

}  // namespace

std::vector<Request> solve_dual(const Problem& problem, Requests requests, Sink& sink) {
  return DualSolver(problem, sink).solve(requests);
}

}  // namespace ddsweep::linear::ridge
