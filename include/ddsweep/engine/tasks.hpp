// From cells to tasks, and from tasks to shares for workers or shards. All of it is deterministic.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ddsweep/model/sweep.hpp"

namespace ddsweep {

struct Task {
  std::vector<Cell> cells;
  Estimate estimate;
  bool is_chain = false;  ///< more workers cannot shorten it much, so it should start first
  std::map<std::string, std::string> checkpoints{};  ///< filled in as the task is handed out

  Memory memory = Memory::kAmple;  ///< if it is short, the estimate leaves out the spare bytes

  void serialize(auto& archive) { archive(cells, estimate, is_chain, checkpoints, memory); }
};

/// Who runs tasks. By default each has one thread, and can help no other.
struct Workers {
  Index count = 1;        ///< the tasks that can run at once
  Index teams = count;    ///< the processes that they are spread over
  Index threads = count;  ///< in all; those of a team that have no task help those that have
};

/// The sorted `cells` grouped by the work that they share, in the order in which to start them:
/// chains first, and then the costliest.
std::vector<Task> make_tasks(const Sweep& sweep, std::span<const Cell> cells);

/// Takes their spare bytes from the tasks that would need more than `room`.
void fit_tasks(std::span<Task> tasks, double room);

/// Cuts tasks, where their model allows, for as long as that lets `workers` finish sooner. A cut
/// repeats some work, so with enough tasks, or threads that can help, there is none. No piece needs
/// more memory than the largest task did.
std::vector<Task> divide_tasks(const Sweep& sweep, std::vector<Task> tasks, Workers workers);

/// When `workers` that take the tasks in order would end, as the cost for one thread.
double longest_share(std::span<const Task> tasks, Workers workers);
double total_cost(std::span<const Task> tasks);
double largest_memory(std::span<const Task> tasks);

struct Shard {
  Index index = 0;
  Index count = 1;
};

/// Reads "I/N".
Shard parse_shard(std::string_view text);

/// One shard's part of the whole grid, sorted. It does not depend on what has been finished.
std::vector<Cell> cells_of_shard(const Sweep& sweep, std::span<const Cell> cells, Shard shard);

}  // namespace ddsweep
