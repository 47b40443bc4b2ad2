#include "engine/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

Scheduler::Scheduler(std::vector<Task> tasks, Cluster cluster)
    : cluster_(std::move(cluster)),
      threads_(cluster_.threads()),
      waiting_cost_(total_cost(tasks)),
      least_bytes_(largest_memory(tasks)) {
  for (Task& task : tasks) {
    least_bytes_ = std::min(least_bytes_, task.estimate.bytes);
    waiting_.push_back(std::move(task));
  }
  // Interleaved, so that the first and largest tasks spread over the ranks.
  for (Index thread = 0; std::ssize(idle_) < threads_; ++thread) {
    for (Index rank = 0; rank < std::ssize(cluster_.ranks); ++rank) {
      if (thread < cluster_.ranks[rank].threads) idle_.push_back(rank);
    }
  }
}

std::vector<Task> Scheduler::take_tasks(double free_bytes) {
  constexpr double kBundleCost = 2e10;  // a few tenths of a second; less towards the end
  const double enough = std::min(kBundleCost, waiting_cost_ / real(4 * threads_));
  std::vector<Task> tasks;
  double cost = 0;
  for (auto task = waiting_.begin(); task != waiting_.end() && free_bytes >= least_bytes_;) {
    if (task->estimate.bytes > free_bytes) {
      ++task;
      continue;
    }
    if (!tasks.empty() && cost + task->estimate.cost > enough) break;
    cost += task->estimate.cost;
    tasks.push_back(std::move(*task));
    task = waiting_.erase(task);
  }
  waiting_cost_ -= cost;
  return tasks;
}

std::vector<Scheduler::Placement> Scheduler::dispatch() {
  std::vector<Placement> placements;
  if (!std::exchange(changed_, false)) return placements;
  for (std::size_t left = idle_.size(); left > 0 && !waiting_.empty(); --left) {
    const Index rank = idle_.front();
    idle_.pop_front();
    double& free_bytes = cluster_.host_memory[cluster_.ranks[rank].host];
    std::vector<Task> tasks = take_tasks(free_bytes);
    if (tasks.empty()) {
      idle_.push_back(rank);
      continue;
    }
    const double bytes = std::floor(largest_memory(tasks));  // whole, so that no rounding builds up
    free_bytes -= bytes;
    running_[next_id_] = {rank, bytes};
    placements.push_back({rank, {next_id_++, std::move(tasks)}});
  }
  if (running_.empty() && !waiting_.empty()) {
    fail("{} cannot start: the first needs {} of memory, and no host has more than {}",
         counted(std::ssize(waiting_), "task"), bytes_text(waiting_.front().estimate.bytes),
         bytes_text(std::ranges::max(cluster_.host_memory)));
  }
  return placements;
}

bool Scheduler::runs_only_on(std::span<const Index> ranks) const {
  return std::ranges::all_of(running_, [&](const auto& entry) {
    return std::ranges::binary_search(ranks, entry.second.rank);
  });
}

void Scheduler::finish(Index bundle) {
  const auto [rank, bytes] = running_.at(bundle);
  running_.erase(bundle);
  cluster_.host_memory[cluster_.ranks[rank].host] += bytes;
  idle_.push_back(rank);
  changed_ = true;
}

}  // namespace ddsweep
