#pragma once

#include "ddsweep/linear/svd_solver.hpp"
#include "ridge/solvers/normal_equations.hpp"
#include "ridge/solvers/routes.hpp"

namespace ddsweep::linear::ridge {

/// Gives `sink` one solution for each number of samples, width and penalty.
/// Each comes from the first solver on its route that can vouch for it.
void solve(const Problem& whole, std::span<const Routes> all, Sink& sink);

// The fast solvers return what they could not solve accurately. Those for incremental widths give
// families of solutions, and the dual ones take only widths past the threshold.

std::vector<Request> solve_primal(const Problem& problem, PrimalFactor& factor, Requests requests,
                                  Sink& sink);
std::vector<Request> solve_incremental_primal(const Problem& problem, PrimalFactor& factor,
                                              Requests requests, Sink& sink);
std::vector<Request> solve_dual(const Problem& problem, Requests requests, Sink& sink);
std::vector<Request> solve_incremental_dual(const Problem& problem, Requests requests, Sink& sink);
std::vector<Request> solve_deficient(const Problem& problem, Requests requests, Sink& sink);

}  // namespace ddsweep::linear::ridge
