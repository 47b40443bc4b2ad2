// Signals, exit statuses and all printing belong to the caller.
#pragma once

#include <map>
#include <optional>

#include "ddsweep/core/files.hpp"
#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/engine/world.hpp"
#include "ddsweep/store/contents.hpp"

namespace ddsweep {

/// Asked many times a second. Once it is true, the run saves its work and ends.
using StopRequest = std::function<bool()>;

struct Progress {
  Index cells = 0;  ///< to compute
  Index cells_done = 0;
  double share = 0;  ///< of the work that is done
};

struct RunOptions {
  Path out;
  std::optional<Index> threads;  ///< for each rank
  std::optional<Index> gpus;     ///< on each node
  Shard shard;
  bool fresh = false;
  std::string libraries;  ///< their versions, to be stored
  StopRequest stop = [] { return false; };
  /// Called many times a second while tasks run.
  std::function<void(const Progress&)> on_progress = [](const Progress& /*progress*/) {};
};

struct Summary {
  Index cells = 0;                        ///< in the job, or in its shard
  Index missing = 0;                      ///< of those, at the start
  Index computed = 0;                     ///< of those; failed ones too
  std::map<std::string, Index> failures;  ///< the cells for each reason
  std::map<std::string, Index> caveats;   ///< likewise, of those that are ok
  bool advanced = false;  ///< whether it stored anything that brings the job nearer its end
  bool folded = false;    ///< whether the file itself has all that it stored
};

/// Computes a whole job with this process's threads, and hands each row to `sink`, on the calling
/// thread. It touches no file.
Summary run(
    Job job, Dataset data, const std::function<void(Row)>& sink,
    const StopRequest& stop = [] { return false; });

/// The threads that this process has to itself, for work that is no task.
Index own_threads(ThreadLimits limits = {});

/// The master: computes what `contents`, those of `options.out`, lack, with its own threads and
/// those of the other ranks.
Summary run_sweep(World& world, const std::shared_ptr<const Sweep>& sweep, Contents contents,
                  const RunOptions& options);

/// Every other rank: runs what the master sends until it is dismissed. It touches no file.
void serve_master(World& world, const StopRequest& stop);

}  // namespace ddsweep
