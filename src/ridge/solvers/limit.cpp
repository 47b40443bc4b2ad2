// (K + penalty) c = z, and the training residual is exactly -penalty c. A leading block of one
// factor serves fewer samples, and Lanczos steps on it serve a group of penalties.
//
// The bias is one column among infinitely many, so it gets no weight where the kernel can do its
// work. Where K is singular and the penalty does not grow with the width, it takes what is left.
#include "ridge/solvers/limit.hpp"

#include <utility>

#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/linalg/cholesky.hpp"
#include "ddsweep/linalg/symmetric_eigen.hpp"
#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/svd_solver.hpp"
#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/dual_plan.hpp"
#include "ridge/solvers/lanczos.hpp"

namespace ddsweep::linear::ridge {
namespace {

// The kernel is a mean over the features, so any other penalty fades as they grow in number.
double kernel_penalty_of(const Cell& cell) {
  return scales_with_width(cell) ? penalty_of(cell) : 0;
}

// The widths of these requests are numbers of samples.
std::vector<Request> requests_by_samples(std::span<const Cell> cells) {
  std::vector<Request> requests;
  for (const Cell& cell : cells) add_request(requests, cell.samples(), kernel_penalty_of(cell));
  return requests;
}

double group_cost(const PenaltyGroup& group, double floor, Requests requests, Index rhs_count) {
  double solves = 0;
  Index most = 0;
  for (const Request& request : requests) {
    if (group.members(request).empty()) continue;
    most = request.width;
    solves += cost::band_solve(most, 0, rhs_count);
  }
  return cost::cholesky(most) + solves * expected_solves(group, floor, 1);
}

// Of the groups that start at the least penalty, the one that costs least for each.
PenaltyGroup next_group(Requests requests, double floor, Index rhs_count) {
  const std::vector<double> penalties = all_penalties(requests);
  PenaltyGroup best{};
  double least_cost = kInfinity;
  for (Index i = 0; i < std::ssize(penalties); ++i) {
    const PenaltyGroup group{penalties[0], penalties[i], 0};
    if (const double each = group_cost(group, floor, requests, rhs_count) / real(i + 1);
        each < least_cost) {
      least_cost = each;
      best = group;
    }
  }
  centre_shift(best, floor);
  return best;
}

void remove_members(const PenaltyGroup& group, std::vector<Request>& requests) {
  for (Request& request : requests) {
    std::erase_if(request.penalties, [&](double penalty) { return penalty <= group.most; });
  }
  std::erase_if(requests, [](const Request& request) { return request.penalties.empty(); });
}

Triangle kernel_matrix(const Setup& setup, Index samples) {
  constexpr Index kRows = 128 * kPanel;
  constexpr Index kColumns = 2 * kPanelDepth;
  const Index first_column = setup.width - setup.problem.samples();
  Triangle lower(samples);
  Matrix scratch = large_matrix(std::min(kRows, samples), std::min(kColumns, samples));
  for (Index column = 0; column < samples; column += kColumns) {
    for (Index row = column; row < samples; row += kRows) {
      const ConstView block =
          setup.features.block({row, first_column + column},
                               scratch.topLeftCorner(std::min(kRows, samples - row),
                                                     std::min(kColumns, samples - column)));
      parallel_pieces(block.rows(), kPanel, [&](Index top, Index rows) {
        const Index columns = std::min(block.cols(), row + top + rows - column);
        Eigen::Map<Columns>(lower.at(row + top, column), kPanel, columns).topRows(rows) =
            block.block(top, 0, rows, columns);
      });
    }
  }
  return lower;
}

// A factor overwrites the kernel, which is then built again, unless a copy of it saves much time.
bool keeps_kernel(Requests requests) {
  constexpr Index kMostSamples = 16'000;  // past which building it is a small part of factoring it
  return all_penalties(requests).size() > 1 && requests.back().width <= kMostSamples;
}

class LimitSolver {
 public:
  LimitSolver(const Setup& setup, std::span<const Cell> cells, Sink& sink)
      : setup_(setup),
        problem_(setup.problem),
        cells_(cells),
        sink_(sink),
        bias_rows_(setup.width - problem_.samples()),
        kernel_(kernel_matrix(setup, problem_.samples())),
        diagonal_(kernel_.diagonal(kernel_.size())),
        keeps_kernel_(keeps_kernel(requests_by_samples(cells))),
        probes_(draw_probes(problem_.samples())) {}

  void solve() {
    std::vector<Request> requests = requests_by_samples(cells_);
    // The first factor also tells how near zero the spectrum goes, and so what else it can serve.
    const double least = all_penalties(requests).front();
    factor(least, requests.back().width);
    const double floor = least_eigenvalue_at(least);
    PenaltyGroup group = next_group(requests, floor, problem_.rhs_count());
    group.shift = least;
    while (true) {
      for (const Request& request : requests) solve_group(request, group, floor);
      remove_members(group, requests);
      if (requests.empty()) break;
      group = next_group(requests, floor, problem_.rhs_count());
      factor(group.shift, requests.back().width);
    }
    const std::vector<Request> retries = std::exchange(to_retry_, {});
    for (const double penalty : all_penalties(retries)) {
      factor(penalty, widths_with(retries, penalty).back());
      for (const Request& request : retries) {
        solve_group(request, {penalty, penalty, penalty}, floor);
      }
    }
    factor_ = {};
    kernel_ = Gram(0);
    for (const Request& request : hopeless_) {
      const double bytes = SymmetricEigen::bytes(request.width);
      if (!with_unplanned_memory(bytes, [&] { solve_by_eigenvalues(request); })) {
        give_up(request, lacks_room_for("an eigendecomposition", bytes));
      }
    }
  }

 private:
  void factor(double shift, Index size) {
    if (keeps_kernel_) {
      factored_ = factor_.factor(kernel_, size, shift);
      return;
    }
    factor_ = {};
    factored_ = factor_.factor_in_place(
        kernel_.size() > 0 ? kernel_.release() : kernel_matrix(setup_, size), size, shift);
  }

  [[nodiscard]] double least_eigenvalue_at(double shift) const {
    if (factored_ < problem_.samples()) return 0;
    Matrix solved = probes_;
    factor_.solve(solved);
    return least_eigenvalue(probes_, solved, shift);
  }

  void solve_group(const Request& request, const PenaltyGroup& group, double floor) {
    const Index samples = request.width;
    const auto penalties = group.members(request);
    if (penalties.empty()) return;
    const auto is_accurate = [&](const Matrix& solved) {
      return expected_error(diagonal_.head(samples).stableNorm() / std::sqrt(real(samples)),
                            solved.rightCols(kProbes)) <= problem_.strictness * kAccurate;
    };
    std::vector<std::optional<Matrix>> solutions(penalties.size());
    if (samples <= factored_) {
      Matrix rhs(samples, problem_.rhs_count() + kProbes);
      rhs << problem_.targets.topRows(samples), probes_.topRows(samples);
      Matrix solved = rhs;
      factor_.solve(solved);
      const double most_steps =
          std::min(4 * expected_solves(group, floor, problem_.strictness) + 20, 300.0);
      if (is_accurate(solved)) {
        solutions = solve_shifted({group.shift, problem_.strictness * kLanczosTolerance,
                                   [&](View x) { factor_.solve(x); }, rhs, solved},
                                  penalties, std::lround(most_steps));
      }
    }
    for (std::size_t i = 0; i < penalties.size(); ++i) {
      const double penalty = penalties[i];
      if (const auto& solved = solutions[i]; solved && is_accurate(*solved)) {
        const ConstView found = solved->leftCols(problem_.rhs_count());
        for (const double asked : asked_penalties(samples, penalty)) {
          emit(asked, penalty == group.shift ? Solver::kDual : Solver::kLanczos,
               with_no_bias(found), penalty * found);
        }
      } else {
        add_request(penalty == group.shift ? hopeless_ : to_retry_, samples, penalty);
      }
    }
  }

  // Eigenvalues that rounding could have made count as zero, unless the penalty outweighs them:
  // test examples may still reach their directions.
  void solve_by_eigenvalues(const Request& request) {
    const Index samples = request.width;
    Columns dense = Gram(kernel_matrix(setup_, samples)).dense(samples);
    const SymmetricEigen eigen(std::move(dense));
    const Eigen::ArrayXd& values = eigen.values();
    const double cut = values.maxCoeff() * real(samples) * std::numeric_limits<double>::epsilon();
    const Index nulls = (values <= cut).count();
    const Matrix targets = eigen.to_basis(problem_.targets.topRows(samples));
    const Eigen::VectorXd ones = eigen.to_basis(Columns::Ones(samples, 1));
    const auto solve_with = [&](double penalty, const Eigen::RowVectorXd& bias) {
      const Matrix left = targets - ones * bias;
      Eigen::VectorXd gains = (values + penalty).inverse();
      Eigen::VectorXd keeps = penalty * gains;
      if (penalty <= cut) {
        gains.head(nulls).setZero();
        keeps.head(nulls).setOnes();
      }
      Matrix weights = with_no_bias(eigen.from_basis(gains.asDiagonal() * left));
      weights.topRows(bias_rows_) = bias.replicate(bias_rows_, 1);
      return std::pair(weights, Matrix(eigen.from_basis(keeps.asDiagonal() * left)));
    };
    const double unreached = ones.head(nulls).squaredNorm();
    const bool has_room = bias_rows_ > 0 && unreached > kLeastUnreached * real(samples);
    for (const double penalty : request.penalties) {
      for (const double asked : asked_penalties(samples, penalty)) {
        const double share = has_room && penalty == 0 ? 1 / (unreached + asked) : 0;
        const auto [weights, residuals] =
            solve_with(penalty, share * ones.head(nulls).transpose() * targets.topRows(nulls));
        emit(asked, Solver::kEigen, weights, residuals);
      }
    }
  }

  void give_up(const Request& request, const std::string& why) {
    for (const double penalty : request.penalties) {
      for (const double asked : asked_penalties(request.width, penalty)) {
        sink_.give_up(request.width, Cell::kInfiniteWidth, asked, why);
      }
    }
  }

  // Those of the cells whose kernel has this one.
  [[nodiscard]] std::vector<double> asked_penalties(Index samples, double penalty) const {
    if (scales_with_width(cells_[0])) return {penalty};
    std::vector<double> all;
    for (const Cell& cell : cells_) {
      if (cell.samples() == samples) all.push_back(penalty_of(cell));
    }
    return sorted_set(std::move(all));
  }

  [[nodiscard]] Matrix with_no_bias(ConstView coefficients) const {
    Matrix weights = Matrix::Zero(bias_rows_ + coefficients.rows(), coefficients.cols());
    weights.bottomRows(coefficients.rows()) = coefficients;
    return weights;
  }

  void emit(double penalty, Solver solver, const Matrix& weights, const Matrix& residuals) {
    const Index samples = residuals.rows();
    sink_.add({samples, Cell::kInfiniteWidth, penalty, solver, weights,
               problem_.targets.topRows(samples) - residuals});
  }

  // The share of the constant that must lie outside the kernel's range to be more than rounding.
  static constexpr double kLeastUnreached = 1e-10;

  const Setup& setup_;
  const Problem& problem_;
  std::span<const Cell> cells_;
  Sink& sink_;
  Index bias_rows_;
  Gram kernel_;
  Eigen::VectorXd diagonal_;
  bool keeps_kernel_;
  Matrix probes_;
  PanelCholesky factor_;
  Index factored_ = 0;
  std::vector<Request> to_retry_;
  std::vector<Request> hopeless_;
};

}  // namespace

void solve_limit(const Setup& setup, std::span<const Cell> cells, Sink& sink) {
  LimitSolver(setup, cells, sink).solve();
}

Estimate estimate_limit(const TaskSize& size, std::span<const Cell> cells) {
  constexpr double kUsualFloor = 0.003;
  constexpr double kLanczosVectors = 60;
  std::vector<Request> requests = requests_by_samples(cells);
  const Index samples = requests.back().width;
  Estimate estimate = features_and_scores(size, samples, 0, requests);
  estimate.bytes += sizeof(double) * real(samples) *
                    ((keeps_kernel(requests) ? 1 : 0.5) * real(samples) + 2 * real(size.inputs) +
                     kLanczosVectors * real(size.rhs_count + kProbes));
  while (!requests.empty()) {
    const PenaltyGroup group = next_group(requests, kUsualFloor, size.rhs_count);
    estimate.cost += group_cost(group, kUsualFloor, requests, size.rhs_count);
    remove_members(group, requests);
  }
  estimate.parallel_cost = cost::parallel_part(estimate.cost, samples);
  return estimate;
}

}  // namespace ddsweep::linear::ridge
