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
  double shareable_memory = 0;
  std::vector<int> reachable_cpus{};

  void serialize(auto& archive) {
    archive(host, cpus, cpu_quota, memory, cpus_per_task, address_space, launcher_cpus,
            visible_gpus, shareable_memory, reachable_cpus);
  }
};

RankReport report_this_rank();

/// Less data than this is copied to every rank, which takes less time than sharing it.
inline constexpr double kLeastSharedBytes = 16e6;

struct Cluster {
  struct Rank {
    Index host;
    Index threads;
    Index cores = 1;
    std::vector<std::string> gpus{};  ///< for each thread, if any are given
    bool shares_data = false;         ///< with the other ranks of its host
    std::vector<int> cpus{};          ///< to move to, if it has taken over those of other ranks
  };
  std::vector<Rank> ranks;
  std::vector<double> host_memory;  ///< what is left for tasks
  std::vector<std::string> host_names{};
  double least_address_space = std::numeric_limits<double>::infinity();  ///< likewise, on any rank
  std::vector<std::string> notes{};  ///< on cores that will go unused

  [[nodiscard]] Index threads() const;
  [[nodiscard]] std::vector<Seat> seats_of(Index rank, const std::string& results) const;
  /// For tasks of this size, as many of which run at once as memory allows.
  [[nodiscard]] Workers workers_for(double bytes) const;
  /// The largest task that can run.
  [[nodiscard]] double most_task_bytes() const;
};

/// Gives each rank its share of the CPUs that it can use, unless `threads` is given. The first
/// report is the master's.
Cluster make_cluster(std::span<const RankReport> reports, std::optional<Index> threads,
                     const Demand& demand);

/// The same cluster with all of each host's threads in its first rank, where they can help one
/// another's tasks. A host whose first rank cannot have them stays as it is.
Cluster with_joined_ranks(Cluster cluster, std::span<const RankReport> reports, Index most_threads);

Cluster this_process(const Demand& demand);

/// Gives each thread one of the first `count` devices that its rank can see. Ranks that see the
/// same ones take turns. Without `keeps_threads`, there is just one thread for each device.
void share_gpus(std::span<const RankReport> reports, Index count, bool keeps_threads,
                Cluster& cluster);

}  // namespace ddsweep
