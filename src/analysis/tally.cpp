#include "ddsweep/analysis/tally.hpp"

namespace ddsweep {

JobTally tally_job(const Results& results) {
  const Header& header = results.header;
  const std::vector<Cell> grid = cells_of(header.job, header.shape);
  JobTally tally;
  tally.cells = std::ssize(grid);
  auto next = grid.begin();
  for (const Row& row : results.rows) {
    while (next != grid.end() && *next < row.cell) ++next;
    if (!row.ok()) {
      ++tally.failures.try_emplace(row.reason, JobTally::Failure{0, row.cell}).first->second.count;
    }
    if (next == grid.end() || *next != row.cell) {
      ++tally.other_rows;
    } else if (!row.ok()) {
      ++tally.failed;
    } else if (results.is_complete(row, header)) {
      ++tally.done;
    }
  }
  if (header.updated > header.started && tally.done > header.done_at_start) {
    tally.cells_per_second =
        real(tally.done - header.done_at_start) / (header.updated - header.started);
  }
  return tally;
}

}  // namespace ddsweep
