#include "ridge/solvers/solvers.hpp"

namespace ddsweep::linear::ridge {
namespace {

// Returns, for each number of samples, the requests that it leaves.
std::vector<std::vector<Request>> solve_all_primal(const Problem& whole,
                                                   std::span<const Routes> all, Sink& sink) {
  std::vector<std::vector<Request>> left(all.size());
  NormalEquations equations(whole, primal_width(all));
  PrimalFactor factor(equations);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Problem problem = whole.first(all[i].samples);
    const Requests incremental = split_at(all[i].incremental, problem.samples()).first;
    std::vector<Request> requests = all[i].primal;
    if (incremental.empty() && requests.empty()) continue;
    equations.include(problem);
    add_requests(requests, solve_incremental_primal(problem, factor, incremental, sink));
    left[i] = solve_primal(problem, factor, requests, sink);
  }
  return left;
}

}  // namespace

// Each solver is gone before the next starts, so that they take turns in one budget of memory.
void solve(const Problem& whole, std::span<const Routes> all, Sink& sink) {
  const std::vector<std::vector<Request>> left = solve_all_primal(whole, all, sink);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Problem problem = whole.first(all[i].samples);
    const auto [narrow, wide] = split_at(left[i], problem.samples());
    solve_by_svd(problem, solve_deficient(problem, narrow, sink), sink);
    std::vector<Request> requests = all[i].dual;
    add_requests(requests, wide);
    if (const Requests incremental = split_at(all[i].incremental, problem.samples()).second;
        !incremental.empty()) {
      add_requests(requests, solve_incremental_dual(problem, incremental, sink));
    }
    if (!requests.empty()) requests = solve_dual(problem, requests, sink);
    solve_by_svd(problem, solve_deficient(problem, requests, sink), sink);
  }
}

}  // namespace ddsweep::linear::ridge
