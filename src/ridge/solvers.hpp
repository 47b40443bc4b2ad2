#pragma once

#include "ridge/problem.hpp"

namespace ddsweep::ridge {

/// Gives `sink` one solution for each requested width and penalty, unless it asks to stop. Each
/// comes from the fastest of the solvers below that can vouch for it.
void solve(const Problem& problem, std::span<const Request> all, Sink& sink);

/// The requests whose widths stand so close together that solve_crowded is the faster, and the
/// rest.
std::pair<std::vector<Request>, std::vector<Request>> split_crowded(
    std::span<const Request> requests, Index sides);

/// Gives `sink` families of solutions. Returns what it could not solve accurately.
std::vector<Request> solve_crowded(const Problem& problem, std::span<const Request> requests,
                                   Sink& sink);

/// For widths up to the number of samples. Returns what it could not solve accurately.
std::vector<Request> solve_primal(const Problem& problem, std::span<const Request> requests,
                                  Sink& sink);

/// For greater widths. Returns what it could not solve accurately.
std::vector<Request> solve_dual(const Problem& problem, std::span<const Request> requests,
                                Sink& sink);

/// For any problem, at some thirty times the cost.
void solve_by_svd(const Problem& problem, const Request& request, Sink& sink);

/// The position of the first request that is wider than `samples`.
std::size_t first_dual(std::span<const Request> requests, Index samples);

/// Every penalty that some request has, ascending.
std::vector<double> all_penalties(std::span<const Request> requests);

std::vector<Index> widths_with(std::span<const Request> requests, double penalty);

/// Adds a penalty at a width, keeping `requests` and their penalties in order.
void add_request(std::vector<Request>& requests, Index width, double penalty);

}  // namespace ddsweep::ridge
