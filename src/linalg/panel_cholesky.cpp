// Row i of L is the forward substitution of row i of G with the rows above it, and a panel of L,
// read as row-major, is a strip of right-hand sides. So one sweep both factors and solves.
#include <algorithm>
#include <functional>

#include "ddsweep/core/error.hpp"
#include "ddsweep/linalg/cholesky.hpp"
#include "linalg/substitution.hpp"

namespace ddsweep {
namespace {

/// Up to kPanel right-hand sides, row-major and whole vectors wide.
struct Strip {
  double* data;
  Index width;
  Index rows;

  [[nodiscard]] Rows<double> from(Index row) const { return {data + row * width, width}; }
};

// Factors a square on the diagonal in place, and returns the rows that it could.
Index factor_square(double* square, Index size) {
  for (Index j = 0; j < size; ++j) {
    double* column = square + j * kPanel;
    if (!(column[j] > 0)) return j;
    column[j] = std::sqrt(column[j]);
    for (Index i = j + 1; i < size; ++i) column[i] /= column[j];
    for (Index later = j + 1; later < size; ++later) {
      for (Index i = later; i < size; ++i) square[later * kPanel + i] -= column[i] * column[later];
    }
  }
  return size;
}

enum class Sweeping : std::uint8_t {
  kToSolve,
  kToFactor,  ///< the strips are panels of the triangle itself, and each ends on the diagonal
};

// The strips, shortest first, are zero above `first_row`. Returns the row at which a factorisation
// broke down, or else the end.
Index sweep_down(const Triangle& lower, std::span<const Strip> strips, Sweeping purpose,
                 Index first_row = 0) {
  const Index size = strips.back().rows;
  for (Index first = first_row; first < size; first += kPanelDepth) {
    for (Index top = first; top < size; top += kPanel) {
      const Index rows = std::min(kPanel, size - top);
      for (const Strip& strip : strips) {
        if (strip.rows <= top) continue;
        multiply(Product<double>{.size = {rows, std::min(top - first, kPanelDepth), strip.width},
                                 .left = {lower.at(top, first), 1, kPanel},
                                 .right = {strip.from(first).data, strip.width},
                                 .result = strip.from(top),
                                 .scale = -1,
                                 .wanted_next = lower.at(top + kPanel, first)});
        if (top >= first + kPanelDepth) continue;
        if (purpose == Sweeping::kToSolve || strip.rows > top + kPanel) {
          substitute({lower.at(top, top), 1, kPanel}, rows, Direction::kDown, strip.from(top));
        } else if (const Index good = factor_square(strip.from(top).data, rows); good < rows) {
          return top + good;
        }
      }
    }
  }
  return size;
}

void sweep_up(const Triangle& lower, std::span<const Strip> strips) {
  const Index size = strips.back().rows;
  for (Index first = (size - 1) / kPanelDepth * kPanelDepth; first >= 0; first -= kPanelDepth) {
    for (Index top = (size - 1) / kPanel * kPanel; top >= first; top -= kPanel) {
      const Index rows = std::min(kPanel, size - top);
      for (const Strip& strip : strips) {
        if (top < first + kPanelDepth) {
          substitute({lower.at(top, top), kPanel, 1}, rows, Direction::kUp, strip.from(top));
        }
        multiply(Product<double>{.size = {std::min(top - first, kPanelDepth), rows, strip.width},
                                 .left = {lower.at(top, first), kPanel, 1},
                                 .right = {strip.from(top).data, strip.width},
                                 .result = strip.from(first),
                                 .scale = -1,
                                 .wanted_next = lower.at(std::max(top - kPanel, first), first)});
      }
    }
  }
}

// Copies a few strips of x at a time, lets `sweep` change them, and copies them back.
void in_strips(const Triangle& lower, View x,
               const std::function<void(std::span<const Strip>)>& sweep) {
  if (x.rows() > lower.size()) fail("a solve of size {} needs a larger factor", x.rows());
  constexpr Index kColumns = kPanelsAtOnce * kPanel;
  const Index lanes = simd_lanes<double>();
  AlignedVector<double> memory(x.rows() * round_up(std::min(x.cols(), kColumns), lanes));
  std::vector<Strip> strips;
  for (Index first = 0; first < x.cols() && x.rows() > 0; first += kColumns) {
    const auto for_each_strip = [&](const auto& visit) {
      for (Index column = 0; column < std::min(kColumns, x.cols() - first); column += kPanel) {
        const Index used = std::min(kPanel, x.cols() - first - column);
        visit(Eigen::Map<Matrix>(&memory[column * x.rows()], x.rows(), round_up(used, lanes)),
              x.middleCols(first + column, used));
      }
    };
    strips.clear();
    for_each_strip([&](auto strip, auto columns) {
      strip.leftCols(columns.cols()) = columns;
      strips.push_back({strip.data(), strip.cols(), strip.rows()});
    });
    sweep(strips);
    for_each_strip([](auto strip, auto columns) { columns = strip.leftCols(columns.cols()); });
  }
}

}  // namespace

Index PanelCholesky::factor(const Gram& gram, Index size, double shift) {
  if (lower_.size() < size) lower_ = Triangle(size);
  std::vector<Strip> panels;
  for (Index first = 0, end = 0; first < size; first = end) {
    end = std::min(first + kPanelsAtOnce * kPanel, size);
    std::copy(gram.lower().at(first, 0), gram.lower().at(end, 0), lower_.at(first, 0));
    for (Index i = first; i < end; ++i) lower_(i, i) += shift;
    panels.clear();
    for (Index top = first; top < end; top += kPanel) {
      panels.push_back({lower_.at(top, 0), kPanel, std::min(top + kPanel, size)});
    }
    if (const Index reached = sweep_down(lower_, panels, Sweeping::kToFactor); reached < end) {
      return reached;
    }
  }
  return size;
}

void PanelCholesky::assign(const Columns& upper) {
  lower_ = Triangle(upper.rows());
  for (Index row = 0; row < upper.rows(); ++row) {
    for (Index column = 0; column <= row; ++column) lower_(row, column) = upper(column, row);
  }
}

// The squared norms of the columns of inverse(L).
Eigen::ArrayXd PanelCholesky::inverse_diagonal(Index size) const {
  Eigen::ArrayXd diagonal(size);
  for (Index first = 0; first < size; first += kPanelsAtOnce * kPanel) {
    Matrix inverse = Matrix::Zero(size, std::min(kPanelsAtOnce * kPanel, size - first));
    inverse.middleRows(first, inverse.cols()).setIdentity();
    in_strips(lower_, inverse, [&](std::span<const Strip> strips) {
      sweep_down(lower_, strips, Sweeping::kToSolve, first);
    });
    auto squares = diagonal.segment(first, inverse.cols()).setZero();
    for (Index row = first; row < size; ++row) {
      squares += inverse.row(row).array().square().transpose();
    }
  }
  return diagonal;
}

void PanelCholesky::forward(View x) const {
  in_strips(lower_, x,
            [&](std::span<const Strip> strips) { sweep_down(lower_, strips, Sweeping::kToSolve); });
}

void PanelCholesky::backward(View x) const {
  in_strips(lower_, x, [&](std::span<const Strip> strips) { sweep_up(lower_, strips); });
}

void PanelCholesky::solve(View x) const {
  in_strips(lower_, x, [&](std::span<const Strip> strips) {
    sweep_down(lower_, strips, Sweeping::kToSolve);
    sweep_up(lower_, strips);
  });
}

}  // namespace ddsweep
