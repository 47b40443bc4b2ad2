#include "ddsweep/engine/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "ddsweep/core/text.hpp"
#include "engine/cluster.hpp"

namespace ddsweep {
namespace {

constexpr double kAimedSeconds = 600;  // for each process
constexpr double kUsualBytesPerCore = 4e9;

}  // namespace

Forecaster::Forecaster(const Sweep& sweep, const Plan& plan) : sweep_(sweep), plan_(plan) {
  if (plan.tasks.empty()) return;
  // Even timing the model needs the address space of one thread.
  if (this_process(plan.demand).least_address_space < 0) {
    Plan refused = plan;
    fit_in_memory(refused);
  }
  seconds_per_cost_ = sweep.model.seconds_per_cost(sweep).value_or(0);
  if (!has_times() && plan.cell_seconds) {
    seconds_per_cost_ = plan.cell_seconds->first * real(plan.missing) / total_cost(plan.tasks);
    longest_cell_ = plan.cell_seconds->second;
  }
}

bool Forecaster::may_end_early() const {
  return std::ranges::any_of(plan_.tasks,
                             [](const Task& task) { return task.estimate.may_end_early; });
}

Forecast Forecaster::on(std::optional<Allocation> allocation) const {
  std::vector<Task> tasks = plan_.tasks;
  Workers workers;
  if (allocation) {
    workers = {allocation->processes * allocation->threads, allocation->processes};
  } else {
    const Cluster here = this_process(plan_.demand);
    fit_tasks(tasks, here.most_task_bytes());
    workers = here.workers_for(largest_memory(tasks));
  }
  tasks = divide_tasks(sweep_, std::move(tasks), workers);
  std::vector<double> sizes;
  for (const Task& task : tasks) sizes.push_back(task.estimate.bytes);
  std::ranges::sort(sizes, std::greater());
  sizes.resize(std::min(workers.count, std::ssize(sizes)));
  const double bytes =
      std::reduce(sizes.begin(), sizes.end(), plan_.demand.rank_bytes + plan_.demand.master_bytes);
  return {workers.threads, std::ssize(tasks),
          std::max(longest_share(tasks, workers) * seconds_per_cost_, longest_cell_),
          largest_memory(tasks), std::max(bytes, sweep_.reading_bytes)};
}

// Threads cost a queue more than lone cores do, so they are only for a task that is too long or too
// large for one core, and that can keep them busy.
Forecaster::Advice Forecaster::threads(const std::function<Index()>& node_cpus) const {
  constexpr double kLeastEfficiency = 0.7;
  if (!has_times()) return {1, "the model's times are not known"};
  const Task& task =
      *std::ranges::max_element(plan_.tasks, {}, [](const Task& one) { return one.estimate.cost; });
  const auto seconds_on = [&](Index count) {
    return longest_share({&task, 1}, {1, 1, count}) * seconds_per_cost_;
  };
  const double bytes = plan_.demand.task_bytes;
  const auto wants_more = [&](Index count) {
    return seconds_on(count) > kAimedSeconds || bytes > kUsualBytesPerCore * real(count);
  };
  const auto stays_busy = [&](Index count) {
    return seconds_on(1) >= kLeastEfficiency * real(count) * seconds_on(count);
  };
  const std::string size = fmt::format("the largest task takes {} and {} on one core",
                                       duration_text(seconds_on(1)), bytes_text(bytes));
  if (!wants_more(1)) return {1, size};
  if (!stays_busy(2)) return {1, size + ", and threads would do little for it"};
  const Index most = std::min(node_cpus(), plan_.demand.threads.most);
  Index count = 1;
  while (2 * count <= most && wants_more(count) && stays_busy(2 * count)) count *= 2;
  if (count == 1) return {1, size + ", and a node has no other"};
  return {count, fmt::format("{}, and {} on {}", size, duration_text(seconds_on(count)), count)};
}

Forecaster::Advice Forecaster::processes(Index threads) const {
  constexpr double kMostProcesses = 100;
  const double shares =
      has_times() ? core_seconds() / kAimedSeconds : real(std::ssize(plan_.tasks));
  const Index wanted =
      std::lround(std::clamp(std::ceil(shares / real(threads)), 1.0, kMostProcesses));
  const Index pieces = std::ssize(divide_tasks(sweep_, plan_.tasks, {wanted}));
  if (pieces < wanted) return {pieces, "the work comes in only " + counted(pieces, "task")};
  if (!has_times()) return {wanted, "there are " + counted(pieces, "task")};
  return {wanted, fmt::format("that is about {} of work for each",
                              duration_text(core_seconds() / real(wanted * threads)))};
}

}  // namespace ddsweep
