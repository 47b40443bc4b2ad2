// What a plan will take, and what to ask of a cluster for it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ddsweep/engine/plan.hpp"

namespace ddsweep {

/// Processes that each have as many threads.
struct Allocation {
  Index processes = 1;
  Index threads = 1;
};

struct Forecast {
  Index threads = 0;  ///< in all
  Index tasks = 0;
  double seconds = 0;
  double task_bytes = 0;  ///< of the largest
  double bytes = 0;       ///< of one process that has all the threads
};

/// Turns a plan's costs into seconds on cores that are like this machine's. The sweep and the plan
/// must outlive it.
class Forecaster {
 public:
  Forecaster(const Sweep& sweep, const Plan& plan);

  /// False for a model that cannot tell its times, which are then all zero.
  [[nodiscard]] bool has_times() const { return seconds_per_cost_ > 0; }
  /// For tasks that may end early, the share of their most time that the times here assume. It is
  /// what a few trial cells took, or 1 if they did not end within moments.
  [[nodiscard]] std::optional<double> early_share() const { return early_share_; }
  [[nodiscard]] double core_seconds() const { return total_cost(plan_.tasks) * seconds_per_cost_; }

  /// With no allocation, for the threads and the memory that a lone process has here.
  [[nodiscard]] Forecast on(std::optional<Allocation> allocation) const;

  struct Advice {
    Index count;
    std::string reason;
  };
  /// The threads for each process. `node_cpus` is asked only if one thread is not enough.
  [[nodiscard]] Advice threads(const std::function<Index()>& node_cpus) const;
  /// The processes that the work is worth, if each has so many threads.
  [[nodiscard]] Advice processes(Index threads) const;

 private:
  const Sweep& sweep_;
  const Plan& plan_;
  double seconds_per_cost_ = 0;
  std::optional<double> early_share_;
  double longest_cell_ = 0;  // in seconds, where only stored cells tell the times
};

}  // namespace ddsweep
