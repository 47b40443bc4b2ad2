// Signals, exit statuses and the last word to the user belong to the caller.
#pragma once

#include <map>
#include <optional>

#include "ddsweep/core/files.hpp"
#include "ddsweep/engine/sweep.hpp"
#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/engine/world.hpp"

namespace ddsweep {

/// Asked many times a second. Once it is true, the run saves its work and ends.
using StopRequest = std::function<bool()>;

struct RunOptions {
  Path out;
  std::optional<Index> threads;  ///< for each rank
  Shard shard;
  bool fresh = false;
  std::string libraries;  ///< their versions, to be stored
  StopRequest stop = [] { return false; };
};

struct Summary {
  Index cells = 0;                        ///< in the job, or in its shard
  Index missing = 0;                      ///< of those, at the start
  Index computed = 0;                     ///< of those; failed ones too
  std::map<std::string, Index> failures;  ///< the cells for each reason
  bool advanced = false;  ///< whether it stored anything that brings the job nearer its end
  bool folded = false;    ///< whether the file itself has all that it stored
};

/// The master: computes what the store lacks, with its own threads and those of the other ranks.
Summary run_sweep(World& world, const std::shared_ptr<const Sweep>& sweep,
                  const RunOptions& options);

/// Every other rank: runs what the master sends until it is dismissed. It touches no file.
void serve_master(World& world, const ModelFactory& make_model, const StopRequest& stop);

}  // namespace ddsweep
