#pragma once

#include <optional>

#include "ddsweep/engine/aliases.hpp"
#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/store/contents.hpp"

namespace ddsweep {

/// What a run asks of its machines.
struct Demand {
  double rank_bytes = 0;    ///< what each rank holds, whatever it runs
  double master_bytes = 0;  ///< what the master holds beside that
  double task_bytes = 0;    ///< of the largest
  ThreadLimits threads;
  double data_bytes = 0;  ///< the part of rank_bytes that ranks on one node can share
};

/// What a run has left to do.
struct Plan {
  Header header;            ///< for the rows that it will store
  Index cells = 0;          ///< in the job, or in its shard
  Index missing = 0;        ///< of those
  std::vector<Task> tasks;  ///< not yet divided among workers
  Demand demand;
  Aliases aliases;
  std::vector<Row> copies;         ///< for the missing cells that are stored under another spelling
  bool replaces_failures = false;  ///< of code that has since been edited, and gave no result
  /// The mean and the most that stored cells took, for a model that cannot tell its times.
  std::optional<std::pair<double, double>> cell_seconds{};
};

/// Refuses stored results of a different experiment. With none, all is to do.
Plan make_plan(const Sweep& sweep, const Contents* contents, Shard shard);

/// For just these resolved cells, with nothing stored.
Plan plan_cells(const Sweep& sweep, std::span<const Cell> cells);

/// Leaves no task needing more than `task_bytes`; by default, than a lone process could give it
/// here. Refuses a plan with a task that cannot do with that.
void fit_in_memory(Plan& plan, std::optional<double> task_bytes = std::nullopt);

}  // namespace ddsweep
