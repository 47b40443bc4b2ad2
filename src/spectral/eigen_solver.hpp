#pragma once

#include "ddsweep/linear/svd_solver.hpp"

namespace ddsweep::linear::spectral {

/// A fit that acts on each singular direction by itself.
struct Rule {
  FilterOf filter_of;
  /// How far a change of the Gram matrix can move the fit, relative to its size, for each unit.
  /// It is given the eigenvalues, ascending, and the penalty.
  double (*sensitivity_of)(const Eigen::ArrayXd&, double);
  /// Whether it responds to such a change as a ridge fit of the same sensitivity does.
  bool is_smooth;
};

/// One eigendecomposition of the smaller Gram matrix serves all penalties of a width. Returns the
/// requests that it cannot solve accurately.
std::vector<Request> solve_by_eigenvalues(const Problem& problem, Requests requests,
                                          const Rule& rule, Sink& sink);

}  // namespace ddsweep::linear::spectral
