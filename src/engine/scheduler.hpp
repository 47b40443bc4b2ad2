#pragma once

#include <deque>
#include <list>
#include <map>

#include "engine/cluster.hpp"
#include "engine/messages.hpp"

namespace ddsweep {

/// Decides which thread runs what. It has no clock, threads or MPI, so tests can drive it.
class Scheduler {
 public:
  struct Placement {
    Index rank;
    Bundle bundle;
  };

  /// Takes tasks in the order in which to start them.
  Scheduler(std::vector<Task> tasks, Cluster cluster);

  /// Work for each idle thread whose host has the memory for some. Fails if tasks wait that
  /// could never start.
  std::vector<Placement> dispatch();
  void finish(Index bundle);
  /// Drops the tasks that have not started.
  void cancel() { waiting_.clear(); }

  [[nodiscard]] bool done() const { return waiting_.empty() && running_.empty(); }
  /// Whether all that is running is on these sorted ranks.
  [[nodiscard]] bool runs_only_on(std::span<const Index> ranks) const;

 private:
  struct Running {
    Index rank;
    double bytes;
  };

  std::vector<Task> take_tasks(double free_bytes);

  Cluster cluster_;  // its host_memory is what running tasks leave free
  Index threads_;
  double waiting_cost_;
  double least_bytes_;
  std::list<Task> waiting_;
  std::deque<Index> idle_;  // a rank for each idle thread
  std::map<Index, Running> running_;
  Index next_id_ = 0;
  bool changed_ = true;
};

}  // namespace ddsweep
