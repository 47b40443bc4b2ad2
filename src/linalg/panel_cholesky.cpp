// Row i of L is the forward substitution of row i of G with the rows above it, and a panel of L,
// read as row-major, is a strip of right-hand sides. Factoring and solving both finish a block on
// the diagonal, and then let the threads take it out of all that lies beyond.
#include <algorithm>
#include <functional>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/parallel.hpp"
#include "ddsweep/linalg/cholesky.hpp"
#include "linalg/substitution.hpp"

namespace ddsweep {
namespace {

// Enough that a piece of a sweep is worth a thread.
constexpr Index kSweptRows = 2 * kPanelDepth;

/// Up to kPanel right-hand sides, row-major and whole vectors wide.
struct Strip {
  double* data;
  Index width;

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

// Takes the rows of a strip from `first` on, which are solved, out of so many rows at `top`.
void eliminate_down(const Triangle& lower, Index first, Index top, Index rows, Strip strip) {
  multiply(Product<double>{.size = {rows, std::min(top - first, kPanelDepth), strip.width},
                           .left = {lower.at(top, first), 1, kPanel},
                           .right = strip.from(first),
                           .result = strip.from(top),
                           .scale = -1,
                           .wanted_next = lower.at(top + kPanel, first)});
}

// Takes so many solved rows at `top` out of those from `first` on.
void eliminate_up(const Triangle& lower, Index first, Index top, Index rows, Strip strip) {
  multiply(Product<double>{.size = {std::min(top - first, kPanelDepth), rows, strip.width},
                           .left = {lower.at(top, first), kPanel, 1},
                           .right = strip.from(top),
                           .result = strip.from(first),
                           .scale = -1,
                           .wanted_next = lower.at(std::max(top - kPanel, first), first)});
}

// Solves the rows from `first` up to `end`, which are in one block and wait for no others.
void solve_block_down(const Triangle& lower, Index first, Index end, Strip strip) {
  for (Index top = first; top < end; top += kPanel) {
    const Index rows = std::min(kPanel, end - top);
    eliminate_down(lower, first, top, rows, strip);
    substitute({lower.at(top, top), 1, kPanel}, rows, Direction::kDown, strip.from(top));
  }
}

// Calls visit(first, end) for the pieces of `count` rows. The first piece is short, since it also
// solves the block that the next step waits for.
void in_swept_pieces(Index count, const auto& visit) {
  parallel_pieces(count + kSweptRows - kPanelDepth, kSweptRows, [&](Index first, Index rows) {
    const Index shifted = first - (kSweptRows - kPanelDepth);
    visit(std::max<Index>(shifted, 0), shifted + rows);
  });
}

// The strips are zero above `first_row`.
void sweep_down(const Triangle& lower, std::span<const Strip> strips, Index size,
                Index first_row = 0) {
  const auto solve_block = [&](Index first) {
    for (const Strip& strip : strips) {
      solve_block_down(lower, first, std::min(first + kPanelDepth, size), strip);
    }
  };
  solve_block(first_row);
  for (Index first = first_row; first + kPanelDepth < size; first += kPanelDepth) {
    const Index next = first + kPanelDepth;
    in_swept_pieces(size - next, [&](Index from, Index to) {
      for (Index top = next + from; top < next + to; top += kPanel) {
        for (const Strip& strip : strips) {
          eliminate_down(lower, first, top, std::min(kPanel, size - top), strip);
        }
      }
      if (from == 0) solve_block(next);
    });
  }
}

void sweep_up(const Triangle& lower, std::span<const Strip> strips, Index size) {
  const auto for_each_panel = [&](Index first, const auto& visit) {
    const Index last = (std::min(first + kPanelDepth, size) - 1) / kPanel * kPanel;
    for (Index top = last; top >= first; top -= kPanel) {
      for (const Strip& strip : strips) visit(top, std::min(kPanel, size - top), strip);
    }
  };
  const auto solve_block = [&](Index first) {
    for_each_panel(first, [&](Index top, Index rows, Strip strip) {
      substitute({lower.at(top, top), kPanel, 1}, rows, Direction::kUp, strip.from(top));
      eliminate_up(lower, first, top, rows, strip);
    });
  };
  Index first = (size - 1) / kPanelDepth * kPanelDepth;
  solve_block(first);
  for (; first > 0; first -= kPanelDepth) {
    in_swept_pieces(first, [&](Index from, Index to) {
      for (Index end = first - from; end > first - to; end -= kPanelDepth) {
        for_each_panel(first, [&](Index top, Index rows, Strip strip) {
          eliminate_up(lower, end - kPanelDepth, top, rows, strip);
        });
      }
      if (from == 0) solve_block(first - kPanelDepth);
    });
  }
}

// Copies a few strips of x at a time, lets `sweep` change them, and copies them back.
void in_strips(const Triangle& lower, View x, Index sweeps,
               const std::function<void(std::span<const Strip>)>& sweep) {
  if (x.rows() > lower.size()) fail("a solve of size {} needs a larger factor", x.rows());
  if (x.rows() == 0) return;
  const Index lanes = simd_lanes<double>();
  parallel_pieces(x.cols(), kPanelsAtOnce * kPanel, [&](Index first, Index count) {
    RawVector<double> memory(x.rows() * round_up(count, lanes));
    std::vector<Strip> strips;
    for (Index column = 0; column < count; column += kPanel) {
      strips.push_back(
          {&memory[column * x.rows()], round_up(std::min(kPanel, count - column), lanes)});
    }
    const auto for_each_block = [&](const auto& visit) {
      parallel_rows(x.rows(), count, [&](Index row, Index rows) {
        for (Index column = 0; column < count; column += kPanel) {
          const Strip& strip = strips[column / kPanel];
          visit(Eigen::Map<Matrix>(strip.from(row).data, rows, strip.width),
                x.block(row, first + column, rows, std::min(kPanel, count - column)));
        }
      });
    };
    for_each_block([](auto strip, auto block) {
      strip.leftCols(block.cols()) = block;
      strip.rightCols(strip.cols() - block.cols()).setZero();
    });
    sweep(strips);
    for_each_block([](auto strip, auto block) { block = strip.leftCols(block.cols()); });
  });
  count_operations(real(sweeps * x.size()) * real(x.rows()));
}

// Finishes the columns from `first` up to `end`, which wait for no others. Returns the row at which
// that broke down, or else `end`.
Index factor_columns(Triangle& lower, Index first, Index end, Index size) {
  const auto panel = [&](Index top) { return Strip{lower.at(top, 0), kPanel}; };
  for (Index top = first; top < end; top += kPanel) {
    const Index rows = std::min(kPanel, end - top);
    solve_block_down(lower, first, top, panel(top));
    eliminate_down(lower, first, top, rows, panel(top));
    if (const Index good = factor_square(lower.at(top, top), rows); good < rows) return top + good;
  }
  parallel_pieces(size - end, 4 * kPanel, [&](Index offset, Index count) {
    for (Index top = end + offset; top < end + offset + count; top += kPanel) {
      solve_block_down(lower, first, end, panel(top));
    }
  });
  return end;
}

}  // namespace

Index PanelCholesky::factor(const Gram& gram, Index size, double shift) {
  if (lower_.size() < size) {
    lower_ = Triangle();  // so that the old and the new are never both held
    lower_ = Triangle(size);
  }
  parallel_rows(Triangle::extent(size), 1, [&](Index first, Index count) {
    std::copy_n(gram.lower().at(0, 0) + first, count, lower_.at(0, 0) + first);
  });
  return factor_in_place(std::move(lower_), size, shift);
}

Index PanelCholesky::factor_in_place(Triangle lower, Index size, double shift) {
  lower_ = std::move(lower);
  for (Index i = 0; i < size; ++i) lower_(i, i) += shift;
  for (Index outer = 0; outer < size; outer += kUpdateDepth) {
    const Index outer_end = std::min(outer + kUpdateDepth, size);
    const auto finished = [&](Index top) { return lower_.at(top, outer); };
    for (Index first = outer; first < outer_end; first += kPanelDepth) {
      const Index end = std::min(first + kPanelDepth, size);
      lower_.add({finished, first - outer, -1}, first, end, size);
      if (const Index reached = factor_columns(lower_, first, end, size); reached < end) {
        return reached;
      }
    }
    lower_.add({finished, outer_end - outer, -1}, outer_end, size, size);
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
    in_strips(lower_, inverse, 0,
              [&](std::span<const Strip> strips) { sweep_down(lower_, strips, size, first); });
    count_operations(real(inverse.cols() * (size - first) * (size - first)));
    auto squares = diagonal.segment(first, inverse.cols()).setZero();
    for (Index row = first; row < size; ++row) {
      squares += inverse.row(row).array().square().transpose();
    }
  }
  return diagonal;
}

void PanelCholesky::forward(View x) const {
  in_strips(lower_, x, 1,
            [&](std::span<const Strip> strips) { sweep_down(lower_, strips, x.rows()); });
}

void PanelCholesky::backward(View x) const {
  in_strips(lower_, x, 1,
            [&](std::span<const Strip> strips) { sweep_up(lower_, strips, x.rows()); });
}

void PanelCholesky::solve(View x) const {
  in_strips(lower_, x, 2, [&](std::span<const Strip> strips) {
    sweep_down(lower_, strips, x.rows());
    sweep_up(lower_, strips, x.rows());
  });
}

}  // namespace ddsweep
