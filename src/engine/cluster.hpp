#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// What one rank sees of its machine.
struct RankReport {
  std::string host;
  std::vector<int> cpus;
  double cpu_quota = 0;
  double memory = 0;
  std::optional<double> cpus_per_task;  ///< SLURM's, which holds even where ranks are not bound

  void serialize(auto& archive) { archive(host, cpus, cpu_quota, memory, cpus_per_task); }
};

RankReport report_this_rank();

struct Cluster {
  struct Rank {
    Index host;
    Index threads;
  };
  std::vector<Rank> ranks;
  std::vector<double> host_memory;  ///< what is left for tasks

  [[nodiscard]] Index threads() const;
  /// How many tasks of this size can run at once.
  [[nodiscard]] Index room_for(double bytes) const;
};

/// Gives each rank its share of the CPUs that it can use, unless `threads` is given. Each rank
/// holds `resident_bytes` whatever it runs.
Cluster make_cluster(std::span<const RankReport> reports, std::optional<Index> threads,
                     double resident_bytes);

}  // namespace ddsweep
