#include "ddsweep/engine/plan.hpp"

#include <algorithm>
#include <numeric>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/version.hpp"
#include "ddsweep/data/sample.hpp"
#include "engine/cluster.hpp"

namespace ddsweep {

Sweep::Sweep(Job given_job, Dataset given_data, const ModelFactory& make_model)
    : job(std::move(given_job)), data(std::move(given_data)), reading_bytes(peak_memory()) {
  check_job_fits_data(job, data);
  model = make_model(job, data);
}

namespace {

// A row as it is held, and twice more in the bytes of a file.
double row_bytes(const Sweep& sweep, const Header& header) {
  constexpr double kBareRowBytes = 530;
  constexpr double kHistoryBytes = 8000;
  return kBareRowBytes + 24 * real(std::ssize(sweep.model->columns())) +
         16 * real(std::ssize(header.kept_targets)) +
         (sweep.job.measure.history ? kHistoryBytes : 0);
}

Cluster this_process(const Plan& plan) {
  const RankReport here = report_this_rank();
  return make_cluster({&here, 1}, std::nullopt, plan.demand);
}

}  // namespace

Plan plan_cells(const Sweep& sweep, std::span<const Cell> cells) {
  constexpr double kProgramBytes = 40e6;
  Plan plan{.cells = std::ssize(cells),
            .missing = std::ssize(cells),
            .tasks = make_tasks(*sweep.model, cells)};
  plan.demand = {.rank_bytes = kProgramBytes + sweep.data.memory(),
                 .task_bytes = largest_memory(plan.tasks),
                 .threads = sweep.model->thread_limits()};
  return plan;
}

Plan make_plan(const Sweep& sweep, const Contents* contents, Shard shard) {
  const Results nothing;
  const Results& stored = contents != nullptr ? contents->results() : nothing;
  const std::vector<Cell> grid = cells_of(sweep.job, sweep.data.shape());
  Header header;
  header.job = sweep.job;
  header.data_checksum = sweep.data.checksum;
  header.shape = sweep.data.shape();
  header.ladder = ladder_of(sweep.job, grid);
  for (Index row = 0; row < sweep.job.measure.predictions; ++row) {
    for (Index k = 0; k < header.shape.outputs; ++k) {
      header.kept_targets.push_back(sweep.data.test.targets.at(row, k));
    }
  }
  header.program_version = version();
  header.started = unix_seconds();
  if (!stored.rows.empty()) {
    try {
      require_same_experiment(stored.header, header, contents->file().string(), "the job");
    } catch (const InputError& error) {
      refuse("{}\nChoose another --out, or discard the stored results with --fresh.", error.what());
    }
  }
  header.done_at_start = std::ssize(grid) - std::ssize(stored.missing(grid, header));

  const std::vector<Cell> cells = cells_of_shard(*sweep.model, grid, shard);
  Plan plan = plan_cells(sweep, stored.missing(cells, header));
  plan.cells = std::ssize(cells);
  // Shards end by holding each other's rows too.
  plan.demand.master_bytes =
      row_bytes(sweep, header) *
      real(std::ssize(stored.rows) + std::ssize(grid) - header.done_at_start);
  plan.header = std::move(header);
  return plan;
}

Forecast forecast(const Sweep& sweep, const Plan& plan, std::optional<Index> workers) {
  Forecast result;
  const Cluster cluster = this_process(plan);
  result.workers = workers.value_or(std::max<Index>(1, cluster.room_for(plan.demand.task_bytes)));
  result.bytes = plan.demand.rank_bytes + plan.demand.master_bytes;
  // Even timing the model needs the address space of one thread.
  if (cluster.least_address_space < 0) require_memory(plan);
  if (plan.tasks.empty()) return result;
  const std::vector<Task> tasks = divide_tasks(*sweep.model, plan.tasks, result.workers);
  const double seconds_per_cost = sweep.model->seconds_per_cost();
  result.tasks = std::ssize(tasks);
  result.core_seconds = total_cost(plan.tasks) * seconds_per_cost;
  result.seconds = longest_share(tasks, result.workers) * seconds_per_cost;
  result.task_bytes = largest_memory(tasks);
  std::vector<double> sizes;
  for (const Task& task : tasks) sizes.push_back(task.estimate.bytes);
  std::ranges::sort(sizes, std::greater());
  result.bytes +=
      std::reduce(sizes.begin(), sizes.begin() + std::min(result.workers, result.tasks));
  result.bytes = std::max(result.bytes, sweep.reading_bytes);
  return result;
}

void require_memory(const Plan& plan, std::optional<double> task_bytes) {
  if (plan.demand.master_bytes > available_memory()) {
    refuse(
        "the job's results need {} of memory, but only {} is available; split the grid, or lower "
        "measure.predictions",
        bytes_text(plan.demand.master_bytes), bytes_text(available_memory()));
  }
  const double room = task_bytes ? *task_bytes : this_process(plan).most_task_bytes();
  const double beside = plan.demand.rank_bytes + plan.demand.master_bytes;
  for (const Task& task : plan.tasks) {
    if (task.estimate.bytes <= room) continue;
    refuse(
        "the job needs {} of memory for width {} with {}, but only {} is available{}; lower one "
        "of them, or ask for more memory",
        bytes_text(beside + task.estimate.bytes), task.cells.back().width(),
        counted(std::ranges::max(task.cells, {}, &Cell::samples).samples(), "sample"),
        bytes_text(std::max(beside + room, 0.0)),
        std::isinf(available_address_space())
            ? ""
            : " beside what the libraries reserve under `ulimit -v`");
  }
}

}  // namespace ddsweep
