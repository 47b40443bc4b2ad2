#include "ridge/solvers.hpp"

#include <algorithm>
#include <set>

namespace ddsweep::ridge {

void solve(const Problem& problem, std::span<const Request> all, Sink& sink) {
  auto [crowded, rest] = split_crowded(all, problem.sides());
  for (const auto& [width, penalties] : solve_crowded(problem, crowded, sink)) {
    for (const double penalty : penalties) add_request(rest, width, penalty);
  }
  const std::span<const Request> requests = rest;
  const std::size_t split = first_dual(requests, problem.samples());
  const auto run = [&](const auto& fast_solver, std::span<const Request> some) {
    if (some.empty() || sink.stopping()) return sink.flush();
    for (const Request& left : fast_solver(problem, some, sink)) {
      if (!sink.stopping()) solve_by_svd(problem, left, sink);
    }
    sink.flush();
  };
  run(solve_primal, requests.first(split));
  run(solve_dual, requests.subspan(split));
}

std::size_t first_dual(std::span<const Request> requests, Index samples) {
  return std::ranges::upper_bound(requests, samples, {}, &Request::width) - requests.begin();
}

std::vector<double> all_penalties(std::span<const Request> requests) {
  std::set<double> penalties;
  for (const Request& request : requests) {
    penalties.insert(request.penalties.begin(), request.penalties.end());
  }
  return {penalties.begin(), penalties.end()};
}

std::vector<Index> widths_with(std::span<const Request> requests, double penalty) {
  std::vector<Index> widths;
  for (const Request& request : requests) {
    if (std::ranges::binary_search(request.penalties, penalty)) widths.push_back(request.width);
  }
  return widths;
}

void add_request(std::vector<Request>& requests, Index width, double penalty) {
  auto request = std::ranges::lower_bound(requests, width, {}, &Request::width);
  if (request == requests.end() || request->width != width) {
    request = requests.insert(request, {width, {}});
  }
  const auto place = std::ranges::lower_bound(request->penalties, penalty);
  if (place == request->penalties.end() || *place != penalty) {
    request->penalties.insert(place, penalty);
  }
}

}  // namespace ddsweep::ridge
