// Calls to SLURM's programs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// The options that the user gave for sbatch.
class SbatchOptions {
 public:
  explicit SbatchOptions(std::vector<std::string> words);

  /// Removes --array, and returns its value.
  std::optional<std::string> take_array();
  /// sbatch takes two ways of asking for memory as an error, even if one is only in the script.
  [[nodiscard]] bool asks_for_memory() const;

  void add(std::string option) { words_.push_back(std::move(option)); }

  /// Fails unless sbatch would accept the script or, without `thoroughly`, unless it is there.
  void check(const std::string& script, bool thoroughly) const;
  /// Returns the job's id.
  [[nodiscard]] std::string submit(const std::string& script) const;

 private:
  [[nodiscard]] std::string call(const char* mode, const std::string& script) const;

  std::vector<std::string> words_;
};

inline constexpr Index kUsualNodeCpus = 32;
/// The CPUs of the cluster's smallest node, or the usual number where there is no cluster.
Index least_node_cpus();

/// Whether a job is waiting or running.
bool is_queued(const std::string& id);

/// Puts the SLURM job, or array task, that this process runs in back in the queue.
void requeue_this_job();

}  // namespace ddsweep
