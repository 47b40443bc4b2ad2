#include "ddsweep/engine/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"
#include "engine/cluster.hpp"

namespace ddsweep {
namespace {

constexpr double kAimedSeconds = 600;  // for each process
constexpr double kUsualBytesPerCore = 4e9;

class Trial final : public SilentReporter {
 public:
  explicit Trial(double seconds) : deadline_(steady_seconds() + seconds) {}

  [[nodiscard]] bool stopping() const override { return steady_seconds() > deadline_; }

 private:
  double deadline_;
};

// Runs a cell from the middle of each of a few tasks. One that is cut off counts in full.
double share_in_trials(const Sweep& sweep, std::span<const Task> tasks, double seconds_per_cost) {
  constexpr std::size_t kTrials = 3;
  constexpr double kMostSeconds = 1;
  constexpr double kLeastWorthTrying = 60 * kMostSeconds;
  // Even one pass over the examples cannot be cut off.
  constexpr double kLongestTried = 3600;
  if (total_cost(tasks) * seconds_per_cost < kLeastWorthTrying) return 1;
  const std::size_t trials = std::min(kTrials, tasks.size());
  double shares = 0;
  for (std::size_t i = 0; i < trials; ++i) {
    const std::vector<Cell>& cells = tasks[i * tasks.size() / trials].cells;
    const std::span cell(&cells[cells.size() / 2], 1);
    const Estimate most = sweep.model.estimate(sweep, cell);
    if (most.cost * seconds_per_cost > kLongestTried || !has_room_for(most.bytes)) return 1;
    const double began = steady_seconds();
    Trial trial(kMostSeconds);
    sweep.model.run(sweep, cell, trial);
    shares += trial.stopping()
                  ? 1
                  : std::min((steady_seconds() - began) / (most.cost * seconds_per_cost), 1.0);
  }
  return shares / real(trials);
}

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
  if (std::ranges::any_of(plan.tasks,
                          [](const Task& task) { return task.estimate.may_end_early; })) {
    early_share_ = share_in_trials(sweep, plan.tasks, seconds_per_cost_);
    seconds_per_cost_ *= *early_share_;
  }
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
  const std::string work = fmt::format("there is {} of work", duration_text(core_seconds()));
  return {wanted,
          work + (shares > real(wanted * threads) ? ", and only --array asks for more"
                                                  : ", and no core should have over ten minutes")};
}

}  // namespace ddsweep
