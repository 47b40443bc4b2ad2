#include "engine/cluster.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/memory.hpp"

namespace ddsweep {

RankReport report_this_rank() {
  return {host_name(), allowed_cpus(), cpu_quota(), available_memory(),
          environment_number("SLURM_CPUS_PER_TASK")};
}

Index Cluster::threads() const {
  Index total = 0;
  for (const Rank& rank : ranks) total += rank.threads;
  return total;
}

Index Cluster::room_for(double bytes) const {
  std::vector<double> host_threads(host_memory.size());
  for (const Rank& rank : ranks) host_threads[rank.host] += real(rank.threads);
  double total = 0;
  for (std::size_t host = 0; host < host_memory.size(); ++host) {
    total +=
        std::clamp(std::floor(host_memory[host] / std::max(bytes, 1.0)), 0.0, host_threads[host]);
  }
  return std::lround(total);
}

Cluster make_cluster(std::span<const RankReport> reports, std::optional<Index> threads,
                     double resident_bytes) {
  struct Host {
    Index number = 0;
    double ranks = 0;
    std::map<int, double> ranks_on_cpu;
  };
  Cluster cluster;
  std::map<std::string, Host> hosts;
  for (const RankReport& report : reports) {
    const auto [place, is_new] = hosts.try_emplace(report.host);
    Host& host = place->second;
    if (is_new) {
      host.number = std::ssize(cluster.host_memory);
      cluster.host_memory.push_back(report.memory);
    }
    cluster.host_memory[host.number] -= resident_bytes;
    ++host.ranks;
    for (const int cpu : report.cpus) ++host.ranks_on_cpu[cpu];
  }
  for (const RankReport& report : reports) {
    const Host& host = hosts[report.host];
    double share = 0;
    for (const int cpu : report.cpus) share += 1 / host.ranks_on_cpu.at(cpu);
    share = std::min(share, report.cpu_quota / host.ranks);
    // A lone process in a batch script has the whole allocation on its node.
    if (reports.size() > 1) share = std::min(share, report.cpus_per_task.value_or(share));
    cluster.ranks.push_back(
        {host.number, threads.value_or(std::max<Index>(1, std::lround(std::floor(share + 1e-6))))});
  }
  return cluster;
}

}  // namespace ddsweep
