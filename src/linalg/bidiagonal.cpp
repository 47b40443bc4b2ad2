// The sweeps are those of Demmel and Kahan, "Accurate singular values of bidiagonal matrices".
// LAPACK has them in dbdsqr, which can apply V' but not V. Its divide and conquer can apply V, but
// perturbs B by 64 roundings, which is too much for smooth features.
#include "ddsweep/linalg/bidiagonal.hpp"

#include <limits>

#include <cblas.h>

#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kNegligible = kEpsilon / 16;  // in a matrix whose largest entry is 1

/// Of rows `row` and `row` + 1.
struct Rotation {
  Index row = 0;
  double cosine = 1;
  double sine = 0;

  /// Becomes the rotation that zeroes `second`, and returns what `first` then is.
  double aim(double first, double second) {
    double length = std::sqrt(first * first + second * second);
    if (length < 1e-150) length = std::hypot(first, second);
    cosine = length > 0 ? first / length : 1;
    sine = length > 0 ? second / length : 0;
    return length;
  }

  void apply(Matrix& x, double direction) const {
    cblas_drot(static_cast<blasint>(x.cols()), x.row(row).data(), 1, x.row(row + 1).data(), 1,
               cosine, direction * sine);
  }
};

// Each sweep takes the rows from `first` to `last`, and calls visit(left, right) for each step.

void sweep_unshifted(Bidiagonal& b, Index first, Index last, const auto& visit) {
  auto& [d, e] = b;
  Rotation left;
  Rotation right;
  for (Index i = first; i < last; ++i) {
    left.row = right.row = i;
    const double length = right.aim(d[i] * right.cosine, e[i]);
    if (i > first) e[i - 1] = left.sine * length;
    d[i] = left.aim(left.cosine * length, d[i + 1] * right.sine);
    visit(left, right);
  }
  e[last - 1] = d[last] * right.cosine * left.sine;
  d[last] *= right.cosine * left.cosine;
}

void sweep_shifted(Bidiagonal& b, Index first, Index last, double shift, const auto& visit) {
  auto& [d, e] = b;
  double kept = (d[first] - shift) * (d[first] + shift) / d[first];
  double bulge = e[first];
  for (Index i = first; i < last; ++i) {
    Rotation right{i};
    const double length = right.aim(kept, bulge);
    if (i > first) e[i - 1] = length;
    const double above = right.cosine * e[i] - right.sine * d[i];
    const double next = right.cosine * d[i + 1];
    Rotation left{i};
    d[i] = left.aim(right.cosine * d[i] + right.sine * e[i], right.sine * d[i + 1]);
    kept = left.cosine * above + left.sine * next;
    d[i + 1] = left.cosine * next - left.sine * above;
    bulge = left.sine * e[i + 1];
    e[i + 1] *= left.cosine;
    visit(left, right);
  }
  e[last - 1] = kept;
}

// The smaller singular value of [first, above; 0, second].
double least_value(double first, double above, double second) {
  const double largest =
      (std::hypot(first + second, above) + std::hypot(first - second, above)) / 2;
  return std::abs(first * second) / largest;
}

// Sweeps the last block that has not come apart. False if there is none.
bool sweep(Bidiagonal& b, const auto& visit) {
  auto& [d, e] = b;
  const auto splits_below = [&](Index i) {
    const double least = std::max(kNegligible, kEpsilon * (std::abs(d[i]) + std::abs(d[i + 1])));
    if (std::abs(e[i]) <= least) e[i] = 0;
    return e[i] == 0;
  };
  Index last = d.size() - 1;
  while (last > 0 && splits_below(last - 1)) --last;
  if (last == 0) return false;
  Index first = last - 1;
  while (first > 0 && !splits_below(first - 1)) --first;

  auto block = d.segment(first, last + 1 - first);
  block = (block.abs() <= kNegligible).select(0, block);
  const double shift = least_value(d[last - 1], e[last - 1], d[last]);
  if ((block == 0).any() || shift * shift < kEpsilon * d[first] * d[first]) {
    sweep_unshifted(b, first, last, visit);
  } else {
    sweep_shifted(b, first, last, shift, visit);
  }
  return true;
}

// The sweeps from one saved state to the next. With this many, the states take about as much memory
// as the rotations between two of them.
bool advance(Bidiagonal& b, const auto& visit) {
  for (Index count = 0; count * count < b.diagonal.size(); ++count) {
    if (!sweep(b, visit)) return false;
  }
  return true;
}

}  // namespace

BidiagonalSvd::BidiagonalSvd(Bidiagonal matrix) {
  constexpr double kMostSweepsEach = 100;
  const double scale = std::max({matrix.diagonal.abs().maxCoeff(), matrix.above.abs().maxCoeff(),
                                 std::numeric_limits<double>::min()});
  matrix.diagonal /= scale;
  matrix.above /= scale;
  do {
    if (real(std::ssize(states_)) > kMostSweepsEach * std::sqrt(real(matrix.diagonal.size()))) {
      fail("an SVD did not converge");
    }
    states_.push_back(matrix);
  } while (advance(matrix, [](const Rotation&, const Rotation&) {}));
  values_ = scale * matrix.diagonal;
}

void BidiagonalSvd::apply_left_transposed(Matrix& x) const {
  Bidiagonal matrix = states_.front();
  while (sweep(matrix, [&](const Rotation& left, const Rotation&) { left.apply(x, 1); })) {
  }
}

void BidiagonalSvd::apply_right(Matrix& x) const {
  std::vector<Rotation> rotations;
  for (std::size_t i = states_.size(); i-- > 0;) {
    Bidiagonal matrix = states_[i];
    advance(matrix, [&](const Rotation&, const Rotation& right) { rotations.push_back(right); });
    for (; !rotations.empty(); rotations.pop_back()) rotations.back().apply(x, -1);
  }
}

}  // namespace ddsweep
