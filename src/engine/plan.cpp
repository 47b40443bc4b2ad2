#include "ddsweep/engine/plan.hpp"

#include <algorithm>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/version.hpp"
#include "ddsweep/data/sample.hpp"
#include "engine/cluster.hpp"

namespace ddsweep {

Sweep::Sweep(Job given_job, Dataset given_data, const ModelFactory& make_model)
    : job(std::move(given_job)), data(std::move(given_data)) {
  check_job_fits_data(job, data);
  model = make_model(job, data);
}

Plan make_plan(const Sweep& sweep, const Results& stored, std::string_view name, Shard shard) {
  constexpr double kProgramBytes = 30e6;
  constexpr double kBytesPerCell = 450;
  const std::vector<Cell> grid = cells_of(sweep.job, sweep.data.shape());
  Plan plan;
  plan.header.job = sweep.job;
  plan.header.data_checksum = sweep.data.checksum;
  plan.header.shape = sweep.data.shape();
  plan.header.ladder = ladder_of(sweep.job, grid);
  for (Index row = 0; row < sweep.job.measure.predictions; ++row) {
    for (Index k = 0; k < plan.header.shape.outputs; ++k) {
      plan.header.kept_targets.push_back(sweep.data.test.targets.at(row, k));
    }
  }
  plan.header.program_version = version();
  plan.header.started = unix_seconds();
  if (!stored.rows.empty()) {
    try {
      require_same_experiment(stored.header, plan.header, name, "the job");
    } catch (const InputError& error) {
      refuse("{}\nChoose another --out, or discard the stored results with --fresh.", error.what());
    }
  }
  plan.header.done_at_start = std::ssize(grid) - std::ssize(stored.missing(grid, plan.header));

  const std::vector<Cell> cells = cells_of_shard(*sweep.model, grid, shard);
  const std::vector<Cell> missing = stored.missing(cells, plan.header);
  plan.cells = std::ssize(cells);
  plan.missing = std::ssize(missing);
  plan.tasks = make_tasks(*sweep.model, missing);
  plan.resident_bytes = kProgramBytes + sweep.data.memory();
  plan.row_bytes = (kBytesPerCell + 12 * real(std::ssize(plan.header.kept_targets))) *
                   real(std::ssize(stored.rows) + plan.missing);
  return plan;
}

Forecast forecast(const Sweep& sweep, const Plan& plan, std::optional<Index> workers) {
  Forecast result;
  const RankReport here = report_this_rank();
  const Cluster cluster = make_cluster({&here, 1}, std::nullopt, plan.resident_bytes);
  result.workers =
      workers.value_or(std::max<Index>(1, cluster.room_for(largest_memory(plan.tasks))));
  result.bytes = plan.resident_bytes + plan.row_bytes;
  if (plan.tasks.empty()) return result;
  const std::vector<Task> tasks = divide_tasks(*sweep.model, plan.tasks, result.workers);
  const double seconds_per_cost = sweep.model->seconds_per_cost();
  result.tasks = std::ssize(tasks);
  result.core_seconds = total_cost(plan.tasks) * seconds_per_cost;
  result.seconds = longest_share(tasks, result.workers) * seconds_per_cost;
  result.task_bytes = largest_memory(tasks);
  for (Index i = 0; i < std::min(result.workers, result.tasks); ++i) {
    result.bytes += tasks[i].estimate.bytes;
  }
  return result;
}

void require_memory(const Plan& plan, double bytes) {
  if (plan.row_bytes > available_memory()) {
    refuse(
        "the job's results need {} of memory, but only {} is available; split the grid, or lower "
        "measure.predictions",
        bytes_text(plan.row_bytes), bytes_text(available_memory()));
  }
  for (const Task& task : plan.tasks) {
    const double needed = plan.resident_bytes + task.estimate.bytes;
    if (needed <= bytes) continue;
    refuse(
        "the job needs {} of memory for width {} with {}, but only {} is available; lower one "
        "of them, or ask for more memory",
        bytes_text(needed), task.cells.back().width(),
        counted(std::ranges::max(task.cells, {}, &Cell::samples).samples(), "sample"),
        bytes_text(bytes));
  }
}

}  // namespace ddsweep
