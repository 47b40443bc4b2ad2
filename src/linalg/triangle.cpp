#include "ddsweep/linalg/triangle.hpp"

#include <algorithm>
#include <vector>

#include "ddsweep/core/parallel.hpp"

namespace ddsweep {
namespace {

struct TriangleBlock {
  Index first_row;
  Index end_row;
  Index first_column;
  Index end_column;
};

// Wide blocks reuse their rows best, and many threads need many blocks. No entry's rounding depends
// on the choice.
std::vector<TriangleBlock> blocks_of_triangle(Index first, Index end, Index rows) {
  constexpr Index kBlocksPerThread = 16;
  constexpr Index kLeastWidth = 4 * kPanel;
  constexpr Index kMostWidth = 80 * kPanel;
  const Index area = (end - first) * (2 * rows - first - end) / 2;
  const Index wanted = team_threads() == 1 ? area : area / (kBlocksPerThread * team_threads());
  const Index height = wanted < kPanelDepth * kLeastWidth ? kLeastWidth : kPanelsAtOnce * kPanel;
  const Index width = std::clamp(round_up(wanted / height, kPanel), kLeastWidth, kMostWidth);
  std::vector<TriangleBlock> blocks;
  for (Index row = first; row < rows; row += height) {
    const Index end_row = std::min(row + height, rows);
    for (Index column = first; column < std::min(end, end_row); column += width) {
      blocks.push_back({row, end_row, column, std::min({column + width, end, end_row})});
    }
  }
  return blocks;
}

}  // namespace

Triangle::Triangle(Index size) : size_(size) {
  reserve_large(numbers_, extent(size));
  numbers_.resize(extent(size));
  parallel_rows(extent(size), 1,
                [&](Index first, Index count) { std::fill_n(&numbers_[first], count, 0); });
}

void Triangle::add(const OuterProducts& products, Index first, Index end, Index rows) {
  if (products.depth == 0) return;
  const Index step = ceil_div(products.depth, ceil_div(products.depth, kPanelDepth));
  const std::vector<TriangleBlock> blocks = blocks_of_triangle(first, end, rows);
  parallel_for(std::ssize(blocks), [&](Index i) {
    const TriangleBlock& block = blocks[i];
    for (Index done = 0; done < products.depth; done += step) {
      const auto panel = [&](Index top) { return products.panel_at(top) + done * kPanel; };
      for (Index column = block.first_column; column < block.end_column; column += kPanel) {
        const Index columns = std::min(kPanel, end - column);
        Product<double> product{
            .size = {columns, std::min(step, products.depth - done), kPanel},
            .left = {panel(column), 1, kPanel},
            .scale = products.scale,
            .wanted_next = panel(column + kPanel < end ? column + kPanel : column)};
        for (Index top = std::max(block.first_row, column); top < block.end_row; top += kPanel) {
          product.right = {panel(top), kPanel};
          product.start = product.result = {at(top, column), kPanel};
          multiply(product);
        }
      }
    }
  });
  count_operations(real(products.depth) * real((end - first) * (2 * rows - first - end)));
}

}  // namespace ddsweep
