#pragma once

#include <span>
#include <vector>

#include "ddsweep/job/job.hpp"

namespace ddsweep {

/// The cells of a job that have one setting. It refers to the job's lists.
struct Block {
  Cell setting;
  std::span<const Value> widths;  ///< ascending; none if the setting has a word or a ratio instead
  std::span<const Value> seeds;
};

/// Sorted by setting. With zipped axes, several blocks may have the same one.
std::vector<Block> blocks_of(const Job& job);

/// Every cell of the job as it was asked for, sorted. A key that a cell does not use does not
/// multiply it.
std::vector<Cell> cells_of(const Job& job);

/// How many those are, without making them. It may stop counting at the limit for a grid.
double count_cells(const Job& job);

}  // namespace ddsweep
