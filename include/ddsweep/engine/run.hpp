#pragma once

#include <limits>
#include <optional>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/files.hpp"
#include "ddsweep/engine/sweep.hpp"
#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/engine/world.hpp"

namespace ddsweep {

struct RunOptions {
  Path out;
  std::optional<Index> threads;  ///< for each rank
  Shard shard;
  double deadline = std::numeric_limits<double>::infinity();  ///< on the steady clock
  bool fresh = false;
  std::string libraries;  ///< their versions, to be stored
  /// Called if the run stops for lack of time, with whether it got anywhere.
  std::function<void(bool advanced)> on_out_of_time = [](bool /*advanced*/) {};
};

/// The master: computes what the store lacks, with its own threads and those of the other ranks.
Exit run_sweep(World& world, const std::shared_ptr<const Sweep>& sweep, const RunOptions& options);

/// Every other rank: runs what the master sends until it is dismissed. It touches no file.
void serve_master(World& world, const ModelFactory& make_model);

/// From now on, the signals that ask a job to end make a run save its work and return kStopped.
void catch_stop_signals();
bool stop_signalled();
/// Whether a signal other than SIGUSR1, the warning of a time limit, has come.
bool cancel_signalled();

/// If so, the process must end without running its libraries' exit handlers under those threads.
bool threads_left_running();

}  // namespace ddsweep
