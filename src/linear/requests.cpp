#include "ddsweep/linear/requests.hpp"

#include <algorithm>
#include <set>

namespace ddsweep::linear {

std::pair<Requests, Requests> split_at(Requests requests, Index width) {
  const auto wider = std::ranges::upper_bound(requests, width, {}, &Request::width);
  return {{requests.begin(), wider}, {wider, requests.end()}};
}

std::vector<double> all_penalties(Requests requests) {
  std::set<double> penalties;
  for (const Request& request : requests) {
    penalties.insert(request.penalties.begin(), request.penalties.end());
  }
  return {penalties.begin(), penalties.end()};
}

std::vector<Index> widths_with(Requests requests, double penalty) {
  std::vector<Index> widths;
  for (const Request& request : requests) {
    if (std::ranges::binary_search(request.penalties, penalty)) widths.push_back(request.width);
  }
  return widths;
}

void add_request(std::vector<Request>& requests, Index width, double penalty) {
  // Most come in order.
  const bool is_late = requests.size() > 1 && requests.back().width <= width;
  auto request = std::ranges::lower_bound(is_late ? requests.end() - 1 : requests.begin(),
                                          requests.end(), width, {}, &Request::width);
  if (request == requests.end() || request->width != width) {
    request = requests.insert(request, {width, {}});
  }
  const auto place = std::ranges::lower_bound(request->penalties, penalty);
  if (place == request->penalties.end() || *place != penalty) {
    request->penalties.insert(place, penalty);
  }
}

void add_requests(std::vector<Request>& requests, Requests more) {
  for (const auto& [width, penalties] : more) {
    for (const double penalty : penalties) add_request(requests, width, penalty);
  }
}

}  // namespace ddsweep::linear
