#include "ridge/solvers/routes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ddsweep/linear/trust.hpp"
#include "ridge/solvers/dual_plan.hpp"

namespace ddsweep::linear::ridge {
namespace {

// For each test example, every feature between the two widths costs a direction in float64, where
// the wider on its own costs its right-hand sides, mostly in float32.
bool is_close(const Request& before, const Request& request, const TaskSize& size) {
  if (before.penalties != request.penalties) return false;
  const double width = real(request.width);
  const double alone = (size.may_use_float ? 1 : 2) * width * real(size.rhs_count);
  const double exact_features =
      size.may_use_float ? size.feature_cost() / 2 / real(std::ssize(request.penalties)) : 0;
  return real(request.width - before.width) *
             (2 * width + 8 * real(size.rhs_count) + exact_features) <=
         alone;
}

// A factor of F'F that nearly reaches the threshold goes on past it for much less than one of F F'
// would cost. There only the penalty keeps it definite, so that must be large enough to be
// accurate.
bool suits_primal(Index width, double penalty, Index samples, Index widest_below) {
  const auto cube = [](Index size) { return std::pow(real(size), 3); };
  const double diagonal = Spectrum{samples}.feature_square * real(samples);
  return width <= samples ||
         (cube(width) <= cube(widest_below) + 2 * cube(samples) / 3 &&
          kGramRounding * diagonal * std::sqrt(real(width - samples)) <= kAccurate * penalty);
}

Routes route(Index samples, Requests requests, const TaskSize& size) {
  constexpr std::ptrdiff_t kShortestRun = 32;
  Routes routes{samples, requests.back().width};
  Index widest_below = 0;
  for (auto first = requests.begin(), end = first; first != requests.end(); first = end) {
    for (++end; end != requests.end() && is_close(end[-1], *end, size);) ++end;
    if (end - first >= kShortestRun) {
      routes.incremental.insert(routes.incremental.end(), first, end);
      continue;
    }
    for (const auto& [width, penalties] : Requests(first, end)) {
      if (width <= samples) widest_below = width;
      for (const double penalty : penalties) {
        add_request(
            suits_primal(width, penalty, samples, widest_below) ? routes.primal : routes.dual,
            width, penalty);
      }
    }
  }
  return routes;
}

}  // namespace

std::vector<Request> requests_of(std::span<const Cell> cells) {
  std::vector<Request> requests;
  for (const Cell& cell : cells) add_request(requests, cell.width(), penalty_of(cell));
  return requests;
}

std::vector<Routes> routes_of(std::span<const Cell> cells, const TaskSize& size) {
  std::map<Index, std::vector<Request>> requests;
  for (const Cell& cell : cells) {
    add_request(requests[cell.samples()], cell.width(), penalty_of(cell));
  }
  std::vector<Routes> all;
  for (const auto& [samples, wanted] : requests) all.push_back(route(samples, wanted, size));
  return all;
}

Index primal_width(std::span<const Routes> all) {
  Index width = 0;
  for (const Routes& routes : all) {
    for (const Requests some :
         {split_at(routes.incremental, routes.samples).first, Requests(routes.primal)}) {
      if (!some.empty()) width = std::max(width, some.back().width);
    }
  }
  return width;
}

}  // namespace ddsweep::linear::ridge
