#include "ddsweep/analysis/completion.hpp"

namespace ddsweep {

Completion completion_of(const Results& results) {
  const Header& header = results.header;
  const std::vector<Cell> grid = cells_of(header.job);
  const MeasureCounts wanted = measures_of(header.job);
  Completion completion;
  completion.cells = std::ssize(grid);
  auto next = grid.begin();
  for (const Row& row : results.rows) {
    while (next != grid.end() && *next < row.cell) ++next;
    if (!row.ok()) {
      ++completion.failures.try_emplace(row.details->reason, Completion::Failure{0, row.cell})
            .first->second.count;
    }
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
