#pragma once

#include "ddsweep/core/text.hpp"
#include "ddsweep/linear/problem.hpp"
#include "ddsweep/linear/requests.hpp"

namespace ddsweep::linear {

/// What a fit does along each singular direction of the features. With F = U S V',
///
///   weights = V (S gains) U'z + V keeps V'p,   where keeps = 1 - S^2 gains,
///
/// and p stays whole in every direction that F does not have.
struct Filter {
  Eigen::ArrayXd gains;
  Eigen::ArrayXd keeps;
};

/// Given the squared singular values, in no order, and the penalty.
using FilterOf = Filter (*)(const Eigen::ArrayXd&, double);

inline Filter ridge_filter(const Eigen::ArrayXd& squares, double penalty) {
  return {(squares + penalty).inverse(), penalty / (squares + penalty)};
}

/// The triangular factor of [F | z], whose leading blocks are those of the narrower F.
Columns qr_with_targets(const Problem& problem, Index width);

/// Why a solver gives up, if its last resort would take more memory than is free.
inline std::string lacks_room_for(std::string_view resort, double bytes) {
  return fmt::format(
      "the problem is so nearly singular that it needs {}, and that takes {}; raise the penalty, "
      "or ask for more memory",
      resort, bytes_text(bytes));
}

/// For any problem, at some thirty times the cost of a Cholesky factorisation.
void solve_by_svd(const Problem& problem, Requests requests, Sink& sink,
                  FilterOf filter_of = ridge_filter);

}  // namespace ddsweep::linear
