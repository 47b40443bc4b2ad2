#pragma once

#include <span>
#include <vector>

#include "ddsweep/model/sweep.hpp"

namespace ddsweep {

/// Several cells of a job may resolve to one, as two ratios that round to one width do. That one is
/// computed once, and this makes the job's rows of its row.
class Aliases {
 public:
  Aliases() = default;
  /// `wanted` are sorted cells as they were asked for.
  Aliases(const Sweep& sweep, std::span<const Cell> wanted);

  /// Calls `add` with a row for each wanted cell that resolves to the row's own.
  void spread(Row row, const std::function<void(Row)>& add) const;

 private:
  std::vector<std::pair<Cell, Cell>> pairs_;  // resolved and asked; none if no cell needs them
};

/// The distinct cells that some of a job's resolve to, sorted.
std::vector<Cell> resolved_cells(const Sweep& sweep, std::vector<Cell> asked);

}  // namespace ddsweep
