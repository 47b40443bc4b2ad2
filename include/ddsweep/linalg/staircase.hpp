#pragma once

#include <vector>

#include "ddsweep/linalg/cholesky.hpp"

namespace ddsweep {

/// A = Q T + E, for a matrix some of whose columns depend on earlier ones. Each of the others adds
/// a row to T, and together they form its triangle U. E is the little that is dropped from the
/// dependent columns. The first columns of T are that factor for the first columns of A.
class Staircase {
 public:
  /// `upper` is the triangular QR factor of [A | carried], where A has so many columns.
  Staircase(Columns upper, Index columns);

  /// Q' carried. Its rows past the rank are what so many columns of A cannot reach.
  [[nodiscard]] const Columns& carried() const { return carried_; }

  /// Of the first `width` columns, as is all below.
  [[nodiscard]] Index rank(Index width) const;

  /// The x with T x = coordinates that is zero in the dependent columns.
  [[nodiscard]] Matrix solve(ConstView coordinates, Index width) const;
  /// The y with T' y = x, for an x that is orthogonal to the null space.
  [[nodiscard]] Matrix solve_transposed(ConstView x) const;
  /// x less its part in the null space of T.
  [[nodiscard]] Matrix without_null_part(Matrix x) const;

  struct Quality {
    /// Whether T has the rank that an SVD of A would find, whose longer side is as given.
    bool has_clear_rank;
    /// The largest change of a column of A that explains all rounding and dropping.
    double doubt;
    /// Estimates of the Frobenius norms of the pseudo-inverses of T and of T'T.
    double inverse_norm;
    double gram_inverse_norm;
  };
  /// `probes` are a few standard normal columns, with a row for each column.
  [[nodiscard]] Quality quality(ConstView probes, Index longer_side) const;

 private:
  Columns triangle_;
  Columns carried_;
  std::vector<Index> independent_;
  std::vector<Index> dependent_;
  Eigen::ArrayXd norms_;    // of each column
  Eigen::ArrayXd dropped_;  // the norm of each column of E
  // X, with U X as the dependent columns. The null space is that of N = [-X; I].
  Columns combinations_;
  PanelCholesky null_factor_;  // of N'N
  Index factored_ = 0;
};

}  // namespace ddsweep
