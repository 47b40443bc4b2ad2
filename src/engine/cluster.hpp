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
  std::optional<std::string> visible_gpus{};  ///< CUDA_VISIBLE_DEVICES

  void serialize(auto& archive) {
    archive(host, cpus, cpu_quota, memory, cpus_per_task, address_space, launcher_cpus,
            visible_gpus);
  }
};

RankReport report_this_rank();

struct Cluster {
  struct Rank {
    Index host;
    Index threads;
    Index cores = 1;
    std::vector<std::string> gpus{};  ///< for each thread, if any are given
  };
  std::vector<Rank> ranks;
  std::vector<double> host_memory;  ///< what is left for tasks
  std::vector<std::string> host_names{};
  double least_address_space = std::numeric_limits<double>::infinity();  ///< likewise, on any rank
  std::vector<std::string> notes{};  ///< on cores that will go unused

  [[nodiscard]] Index threads() const;
  [[nodiscard]] std::vector<Seat> seats_of(Index rank, const std::string& results) const;
  /// How many tasks of this size can run at once.
  [[nodiscard]] Index room_for(double bytes) const;
  /// The largest task that can run.
  [[nodiscard]] double most_task_bytes() const;
};

/// Gives each rank its share of the CPUs that it can use, unless `threads` is given. The first
/// report is the master's.
Cluster make_cluster(std::span<const RankReport> reports, std::optional<Index> threads,
                     const Demand& demand);

/// Gives each thread one of the first `count` devices that its rank can see. Ranks that see the
/// same ones take turns. Without `keeps_threads`, there is just one thread for each device.
void share_gpus(std::span<const RankReport> reports, Index count, bool keeps_threads,
                Cluster& cluster);

}  // namespace ddsweep
