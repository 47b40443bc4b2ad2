#pragma once

#include <span>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep::linear {

/// The penalties, ascending, that are wanted at one width. Lists of requests ascend by width.
struct Request {
  Index width;
  std::vector<double> penalties;
};

using Requests = std::span<const Request>;

/// Those no wider than `width`, and the rest.
std::pair<Requests, Requests> split_at(Requests requests, Index width);

/// Every penalty that some request has, ascending.
std::vector<double> all_penalties(Requests requests);

std::vector<Index> widths_with(Requests requests, double penalty);

/// Adds a penalty at a width, keeping `requests` and their penalties in order.
void add_request(std::vector<Request>& requests, Index width, double penalty);
void add_requests(std::vector<Request>& requests, Requests more);

}  // namespace ddsweep::linear
