#include "ddsweep/analysis/completion.hpp"

namespace ddsweep {

void Troubles::add(const Row& row) {
  if (row.ok() && !row.has_caveat()) return;
  ++(row.ok() ? caveats : failures)
        .try_emplace(row.details->reason, Tally{0, row.cell})
        .first->second.count;
}

Completion completion_of(const Results& results) {
  const Header& header = results.header;
  const std::vector<Cell> grid = cells_of(header.job);
  const MeasureCounts wanted = measures_of(header.job);
  Completion completion;
  completion.cells = std::ssize(grid);
  auto next = grid.begin();
  for (const Row& row : results.rows) {
    while (next != grid.end() && *next < row.cell) ++next;
    completion.troubles.add(row);
    if (next == grid.end() || *next != row.cell) {
      ++completion.other_rows;
    } else if (!row.ok()) {
      ++completion.failed;
    } else if (row.is_complete(wanted)) {
      ++completion.done;
    }
  }
  if (header.updated > header.started && completion.done > header.done_at_start) {
    completion.cells_per_second =
        real(completion.done - header.done_at_start) / (header.updated - header.started);
  }
  return completion;
}

}  // namespace ddsweep
