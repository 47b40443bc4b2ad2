#include "ddsweep/engine/aliases.hpp"

#include <algorithm>

#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {

Aliases::Aliases(const Sweep& sweep, std::span<const Cell> wanted) {
  if (!sweep.has_aliases()) return;
  for (const Cell& cell : wanted) pairs_.emplace_back(sweep.resolve(cell), cell);
  std::sort(pairs_.begin(), pairs_.end());
}

void Aliases::spread(Row row, const std::function<void(Row)>& add) const {
  row.resolved = row.cell;
  if (pairs_.empty()) return add(std::move(row));
  const auto same =
      std::ranges::equal_range(pairs_, row.resolved, {}, &std::pair<Cell, Cell>::first);
  row.set(kSeconds, row[kSeconds] / real(std::ssize(same)));
  for (const auto& [resolved, asked] : same) {
    row.cell = asked;
    add(row);
  }
}

std::vector<Cell> resolved_cells(const Sweep& sweep, std::vector<Cell> asked) {
  if (!sweep.has_aliases()) return asked;
  for (Cell& cell : asked) cell = sweep.resolve(cell);
  return sorted_set(std::move(asked));
}

}  // namespace ddsweep
