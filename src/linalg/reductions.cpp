// Both take a block of reflectors at a time, as in Dongarra, Hammarling and Sorensen, "Block
// reduction of matrices to condensed forms". The rest of the matrix stays as it is meanwhile, and a
// few columns say what is still to be taken from it: V W' + W V', or U Y' + X V'.
#include "linalg/reductions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ddsweep/linalg/lapack.hpp"
#include "ddsweep/linalg/wide_product.hpp"
#include "linalg/column_pass.hpp"

namespace ddsweep {
namespace {

constexpr Index kReflectors = 32;
constexpr Index kLastColumns = 128;  // for which blocks gain nothing

/// Turns `vector` into that of a reflector, whose first entry is 1, and returns the one entry that
/// the reflector leaves of it.
double make_reflector(Eigen::Ref<Eigen::VectorXd> vector, double& scale) {
  double kept = vector[0];
  LAPACKE_dlarfg_work(lapack_size(vector.size()), &kept, vector.data() + 1, 1, &scale);
  vector[0] = 1;
  return kept;
}

/// The sum of vectors that pieces of a pass over the columns each add to. The pieces depend only on
/// the size, and are summed in order.
class PieceSums {
 public:
  explicit PieceSums(Index size) : sums_(size, pieces_for(size)) {}

  /// Calls add(piece, pieces, sum) for each piece, with a sum of `size` zeros.
  Eigen::VectorXd of(Index size, const auto& add) {
    const Index pieces = pieces_for(size);
    parallel_for(pieces,
                 [&](Index piece) { add(piece, pieces, sums_.col(piece).head(size).setZero()); });
    Eigen::VectorXd total(size);
    parallel_rows(size, pieces, [&](Index row, Index rows) {
      total.segment(row, rows) = sums_.col(0).segment(row, rows);
      for (Index i = 1; i < pieces; ++i) {
        total.segment(row, rows) += sums_.col(i).segment(row, rows);
      }
    });
    return total;
  }

 private:
  static Index pieces_for(Index size) {
    constexpr Index kLeastColumns = 200;
    return std::bit_floor(static_cast<std::size_t>(std::max<Index>(size / kLeastColumns, 1)));
  }

  Columns sums_;
};

// Reads the lower triangle. The pieces have equal areas.
Eigen::VectorXd symmetric_times(const Eigen::Ref<const Columns>& matrix, const Eigen::VectorXd& x,
                                PieceSums& sums) {
  const Index size = x.size();
  return sums.of(size, [&](Index piece, Index pieces, Eigen::Ref<Eigen::VectorXd> sum) {
    const auto start_of = [&](Index i) {
      return size - std::lround(real(size) * std::sqrt(1 - real(i) / real(pieces)));
    };
    const Index end = start_of(piece + 1);
    for (Index first = start_of(piece); first < end; first += kPassColumns) {
      const Index below = std::min(first + kPassColumns, end);
      for (Index j = first; j < below; ++j) {
        for (Index i = first; i < below; ++i) {
          sum[i] += matrix(std::max(i, j), std::min(i, j)) * x[j];
        }
      }
      pass_columns(
          {matrix.col(first).data() + below, matrix.outerStride(), size - below, below - first},
          {x.data() + below, &sum[first]}, {&x[first], sum.data() + below});
    }
  });
}

class Bidiagonaliser {
 public:
  explicit Bidiagonaliser(Eigen::Ref<Columns>& square)
      : square_(square),
        size_(square.rows()),
        lefts_(size_, 2 * kReflectors),
        rights_(size_, 2 * kReflectors),
        sums_(size_) {}

  /// Clears a column below the diagonal, and returns what is left on it.
  double clear_column(Index step, double& scale) {
    // Pending terms round as the largest of them does, so where the matrix shrinks fast none waits.
    if (pending_ == lefts_.cols() || has_shrunk_) {
      add_wide_product(square_.bottomRightCorner(size_ - step, size_ - step), lefts(step),
                       rights(step).transpose(), -1);
      pending_ = 0;
    }
    auto column = square_.col(step).tail(size_ - step);
    column.noalias() -= lefts(step) * rights(step).row(0).transpose();
    const double kept = make_reflector(column, scale);
    largest_ = std::max(largest_, std::abs(kept));
    has_shrunk_ = size_ - step <= kLastColumns || 2 * std::abs(kept) < largest_;
    if (has_shrunk_) largest_ = std::abs(kept);
    return kept;
  }

  /// Then clears that row, and returns what is left beside the diagonal. Both reflectors need a
  /// product with the matrix. Each column finds its entry of the row while it is still in the
  /// cache, so one pass serves both (Howell et al., "Cache efficient bidiagonalization").
  double clear_row(Index step, double left_scale, double& scale) {
    constexpr double kLeastEntry = 1e-100;  // so that no product with the row underflows
    const Index rest = size_ - step - 1;
    const Eigen::VectorXd u = square_.col(step).tail(rest + 1);
    Eigen::VectorXd y = -(rights(step + 1) * (lefts(step).transpose() * u));
    Eigen::VectorXd row = -(rights(step + 1) * lefts(step).row(0).transpose());
    const auto block = square_.bottomRightCorner(rest, rest);
    Eigen::VectorXd x = sums_.of(rest, [&](Index piece, Index pieces, auto sum) {
      const Index end = rest * (piece + 1) / pieces;
      for (Index first = rest * piece / pieces; first < end; first += kPassColumns) {
        const Index count = std::min(kPassColumns, end - first);
        const SomeColumns columns{block.col(first).data(), block.outerStride(), rest, count};
        pass_columns(columns, {u.data() + 1, &y[first]}, {});
        std::array<double, kPassColumns> factors{};
        for (Index j = first; j < first + count; ++j) {
          const double top = square_(step, step + 1 + j);
          y[j] = left_scale * (y[j] + top);
          row[j] += top - y[j];
          if (std::abs(row[j]) < kLeastEntry) row[j] = 0;
          factors[j - first] = j == 0 ? 0 : row[j];
        }
        pass_columns(columns, {}, {factors.data(), sum.data()});
      }
    });
    add_pending(step + 1, u.tail(rest), y);

    const double first = row[0];
    const double kept = make_reflector(row, scale);
    square_.row(step).tail(rest) = row;
    if (scale != 0) x = x / (first - kept) + block.col(0);
    x.noalias() -= lefts(step + 1) * (rights(step + 1).transpose() * row);
    add_pending(step + 1, scale * x, row);
    return kept;
  }

 private:
  [[nodiscard]] Eigen::Ref<const Columns> lefts(Index from) const {
    return lefts_.bottomLeftCorner(size_ - from, pending_);
  }
  [[nodiscard]] Eigen::Ref<const Columns> rights(Index from) const {
    return rights_.bottomLeftCorner(size_ - from, pending_);
  }

  void add_pending(Index from, const Eigen::VectorXd& left, const Eigen::VectorXd& right) {
    lefts_.col(pending_).tail(size_ - from) = left;
    rights_.col(pending_++).tail(size_ - from) = right;
  }

  Eigen::Ref<Columns>& square_;
  Index size_;
  // The matrix is square_ - lefts_ rights_', of their first `pending_` columns.
  Columns lefts_;
  Columns rights_;
  Index pending_ = 0;
  double largest_ = 0;  // on the diagonal, since the matrix last shrank
  bool has_shrunk_ = false;
  PieceSums sums_;
};

}  // namespace

Tridiagonal tridiagonalise(Columns& matrix, Eigen::ArrayXd& scales) {
  constexpr Index kUpdatedColumns = 96;
  const Index size = matrix.rows();
  Tridiagonal result{Eigen::ArrayXd(size), Eigen::ArrayXd::Zero(size)};
  Columns pairs(size, 2 * kReflectors);    // v, w, v, w, ...
  Columns swapped(size, 2 * kReflectors);  // w, v, w, v, ...
  PieceSums sums(size);
  for (Index step = 0, pending = 0; step < size; ++step) {
    const Index rest = size - step - 1;
    if (pending == pairs.cols()) {
      parallel_pieces(rest + 1, kUpdatedColumns, [&](Index first, Index count) {
        const Index rows = rest + 1 - first;
        matrix.block(step + first, step + first, rows, count).noalias() -=
            pairs.bottomRows(rows) * swapped.middleRows(step + first, count).transpose();
      });
      count_operations(4 * real(pending * rest * rest));
      pending = 0;
    }
    auto column = matrix.col(step).tail(rest + 1);
    column.noalias() -=
        pairs.bottomLeftCorner(rest + 1, pending) * swapped.row(step).head(pending).transpose();
    result.diagonal[step] = column[0];
    if (rest == 0) break;
    result.beside[step] = make_reflector(column.tail(rest), scales[step]);

    const Eigen::VectorXd v = column.tail(rest);
    Eigen::VectorXd w = symmetric_times(matrix.bottomRightCorner(rest, rest), v, sums);
    w.noalias() -= pairs.bottomLeftCorner(rest, pending) *
                   (swapped.bottomLeftCorner(rest, pending).transpose() * v);
    w *= scales[step];
    w -= scales[step] / 2 * w.dot(v) * v;
    pairs.block(step + 1, pending, rest, 2) << v, w;
    swapped.block(step + 1, pending, rest, 2) << w, v;
    pending += 2;
  }
  return result;
}

Bidiagonal bidiagonalise(Eigen::Ref<Columns> square, Eigen::ArrayXd& left_scales,
                         Eigen::ArrayXd& right_scales) {
  const Index size = square.rows();
  // By a power of two, which rounds nothing.
  const double unit = std::exp2(std::logb(std::max(square.cwiseAbs().maxCoeff(), 1e-300)));
  square /= unit;
  Bidiagonal result{Eigen::ArrayXd(size), Eigen::ArrayXd::Zero(size)};
  Bidiagonaliser steps(square);
  right_scales[size - 1] = 0;
  for (Index step = 0; step < size; ++step) {
    result.diagonal[step] = unit * steps.clear_column(step, left_scales[step]);
    if (step + 1 == size) break;
    result.above[step] = unit * steps.clear_row(step, left_scales[step], right_scales[step]);
  }
  return result;
}

}  // namespace ddsweep
