#include "engine/cluster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include <unistd.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

namespace {

// Under `ulimit -v`, each thread's stack counts in full, and so do those of the engine's own.
constexpr double kStackBytes = 9e6;
constexpr double kOwnThreads = 4;
constexpr double kHelperStackBytes = 5e6;  // of the thread that stands in for an idle one

constexpr double kSharingMargin = 1.2;  // MPI needs some of that room for itself

struct Host {
  Index number = 0;
  double ranks = 0;
  std::map<int, double> ranks_on_cpu;
  bool shares_data = false;
};

double cpu_share(const RankReport& report, const Host& host, bool is_alone) {
  double share = 0;
  for (const int cpu : report.cpus) share += 1 / host.ranks_on_cpu.at(cpu);
  share = std::min(share, report.cpu_quota / host.ranks);
  // A lone process in a batch script has the whole allocation on its node.
  return is_alone ? share : std::min(share, report.cpus_per_task.value_or(share));
}

Index whole_threads(double threads) {
  return std::lround(std::floor(std::clamp(threads + 1e-6, 1.0, 1e9)));
}

// Set but empty, it hides every device.
std::optional<std::string> visible_gpus() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  return list == nullptr ? std::nullopt : std::optional<std::string>(list);
}

std::vector<std::string> first_gpus(const RankReport& report, Index count) {
  std::vector<std::string> devices;
  for (Index i = 0; i < count && !report.visible_gpus; ++i) devices.push_back(std::to_string(i));
  const std::string listed = report.visible_gpus.value_or("");
  for (const std::string_view device : split(listed, ',')) {
    if (device.empty() || device.starts_with('-')) break;  // as CUDA reads it
    devices.emplace_back(device);
  }
  if (std::ssize(devices) < count) {
    refuse("--gpus asks for {}, but CUDA_VISIBLE_DEVICES on {} is '{}'", count, report.host,
           listed);
  }
  devices.resize(count);
  return devices;
}

}  // namespace

RankReport report_this_rank() {
  return {host_name(),
          allowed_cpus(),
          cpu_quota(),
          available_memory(),
          environment_number("SLURM_CPUS_PER_TASK"),
          available_address_space(),
          environment("OMPI_COMM_WORLD_SIZE") ? std::ssize(allowed_cpus(getppid())) : 0,
          visible_gpus(),
          shareable_memory(),
          reachable_cpus()};
}

Index Cluster::threads() const {
  Index total = 0;
  for (const Rank& rank : ranks) total += rank.threads;
  return total;
}

std::vector<Seat> Cluster::seats_of(Index rank, const std::string& results) const {
  const Rank& own = ranks[rank];
  std::vector<Seat> seats;
  for (Index thread = 0; thread < own.threads; ++thread) {
    seats.push_back({results, std::max<Index>(own.cores / own.threads, 1),
                     own.gpus.empty() ? "" : own.gpus[thread]});
  }
  return seats;
}

Workers Cluster::workers_for(double bytes) const {
  std::vector<double> host_threads(host_memory.size());
  for (const Rank& rank : ranks) host_threads[rank.host] += real(rank.threads);
  double total = 0;
  for (std::size_t host = 0; host < host_memory.size(); ++host) {
    total +=
        std::clamp(std::floor(host_memory[host] / std::max(bytes, 1.0)), 0.0, host_threads[host]);
  }
  return {std::max(std::lround(total), 1L),
          std::ranges::count_if(ranks, [](const Rank& rank) { return rank.threads > 0; }),
          threads()};
}

double Cluster::most_task_bytes() const {
  return std::min(std::ranges::max(host_memory), least_address_space);
}

Cluster make_cluster(std::span<const RankReport> reports, std::optional<Index> threads,
                     const Demand& demand) {
  Cluster cluster;
  std::map<std::string, Host> hosts;
  for (const RankReport& report : reports) {
    const auto [place, is_new] = hosts.try_emplace(report.host);
    Host& host = place->second;
    if (is_new) {
      host.number = std::ssize(cluster.host_memory);
      cluster.host_memory.push_back(report.memory);
      cluster.host_names.push_back(report.host);
      host.shares_data = demand.data_bytes >= kLeastSharedBytes &&
                         kSharingMargin * demand.data_bytes < report.shareable_memory;
    }
    cluster.host_memory[host.number] -=
        demand.rank_bytes - (host.shares_data && !is_new ? demand.data_bytes : 0);
    ++host.ranks;
    for (const int cpu : report.cpus) ++host.ranks_on_cpu[cpu];
  }
  cluster.host_memory[0] -= demand.master_bytes;

  std::map<std::string_view, std::string> notes;  // one for each cause
  for (const RankReport& report : reports) {
    const Host& host = hosts[report.host];
    const Index bound_to = std::ssize(host.ranks_on_cpu);
    if (real(bound_to) + 1 <= std::min(real(report.launcher_cpus), report.cpu_quota) &&
        (!threads || *threads > std::ssize(report.cpus)) && report.cpus.size() <= 2) {
      notes["binding"] = fmt::format(
          "mpirun has bound the ranks on {} to {} of its {} CPUs; `mpirun --bind-to none` lets "
          "their threads use them all",
          report.host, bound_to, report.launcher_cpus);
    }
    const double space = report.address_space - demand.rank_bytes - kOwnThreads * kStackBytes -
                         (cluster.ranks.empty() ? demand.master_bytes : 0);
    const double thread_space = kStackBytes + kHelperStackBytes + demand.threads.address_space;
    cluster.least_address_space = std::min(cluster.least_address_space, space - thread_space);

    const Index cores = whole_threads(cpu_share(report, host, reports.size() == 1));
    Index count = threads.value_or(cores);
    const auto limit = [&](Index most, std::string_view cause) {
      if (count <= most) return;
      count = most;
      notes[cause] = fmt::format("{} allows a rank only {}; more ranks can use the other cores",
                                 cause, counted(most, "thread"));
    };
    limit(demand.threads.most, demand.threads.library);
    limit(whole_threads(space / (thread_space + demand.task_bytes)), "`ulimit -v`");
    if (host.ranks > 1 && !host.shares_data && demand.data_bytes >= kLeastSharedBytes) {
      notes["sharing"] = fmt::format(
          "/dev/shm on {} has no room for the data, so each rank there holds its own {}",
          report.host, bytes_text(demand.data_bytes));
    }
    cluster.ranks.push_back({host.number, count, cores, {}, host.shares_data});
  }
  for (auto& [cause, note] : notes) cluster.notes.push_back(std::move(note));
  return cluster;
}

Cluster with_joined_ranks(Cluster cluster, std::span<const RankReport> reports,
                          Index most_threads) {
  std::vector<std::vector<std::size_t>> hosts(cluster.host_memory.size());
  for (std::size_t i = 0; i < reports.size(); ++i) hosts[cluster.ranks[i].host].push_back(i);
  for (const std::vector<std::size_t>& ranks : hosts) {
    std::set<int> cpus;
    Index threads = 0;
    for (const std::size_t i : ranks) {
      cpus.insert(reports[i].cpus.begin(), reports[i].cpus.end());
      threads += cluster.ranks[i].threads;
    }
    const RankReport& first = reports[ranks.front()];
    if (threads > most_threads || std::isfinite(first.address_space) ||
        !std::ranges::includes(first.reachable_cpus, cpus)) {
      continue;
    }
    for (const std::size_t i : ranks) cluster.ranks[i].threads = i == ranks.front() ? threads : 0;
    cluster.ranks[ranks.front()].cpus.assign(cpus.begin(), cpus.end());
  }
  return cluster;
}

Cluster this_process(const Demand& demand) {
  return make_cluster(std::array{report_this_rank()}, std::nullopt, demand);
}

void share_gpus(std::span<const RankReport> reports, Index count, bool keeps_threads,
                Cluster& cluster) {
  std::map<std::pair<std::string, std::vector<std::string>>, std::vector<Cluster::Rank*>> sharers;
  for (std::size_t i = 0; i < reports.size(); ++i) {
    sharers[{reports[i].host, first_gpus(reports[i], count)}].push_back(&cluster.ranks[i]);
  }
  for (const auto& [seen, ranks] : sharers) {
    Index next = 0;
    for (Index i = 0; i < std::ssize(ranks); ++i) {
      if (!keeps_threads) ranks[i]->threads = ceil_div(count - next, std::ssize(ranks) - i);
      while (std::ssize(ranks[i]->gpus) < ranks[i]->threads) {
        ranks[i]->gpus.push_back(seen.second[next++ % count]);
      }
    }
  }
}

}  // namespace ddsweep
