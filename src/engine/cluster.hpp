#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/engine/plan.hpp"

namespace ddsweep {

/// What one rank sees of its machine.
struct RankReport {
  std::string host;
  std::vector<int> cpus;
  double cpu_quota = 0;
  double memory = 0;
  std::optional<double> cpus_per_task;  ///< SLURM's, which holds even where ranks are not bound
  double address_space = std::numeric_limits<double>::infinity();
  Index launcher_cpus = 0;  ///< those that mpirun could have given its ranks on this host

  void serialize(auto& archive) {
    archive(host, cpus, cpu_quota, memory, cpus_per_task, address_space, launcher_cpus);
  }
};

RankReport report_this_rank();

struct Cluster {
  struct Rank {
    Index host;
    Index threads;
  };
  std::vector<Rank> ranks;
  std::vector<double> host_memory;  ///< what is left for tasks
  std::vector<std::string> host_names{};
  double least_address_space = std::numeric_limits<double>::infinity();  ///< likewise, on any rank
  std::vector<std::string> notes{};  ///< on cores that will go unused

  [[nodiscard]] Index threads() const;
  /// How many tasks of this size can run at once.
  [[nodiscard]] Index room_for(double bytes) const;
  /// The largest task that can run.
  [[nodiscard]] double most_task_bytes() const;
};

/// Gives each rank its share of the CPUs that it can use, unless `threads` is given. The first
/// report is the master's.
Cluster make_cluster(std::span<const RankReport> reports, std::optional<Index> threads,
                     const Demand& demand);

}  // namespace ddsweep
