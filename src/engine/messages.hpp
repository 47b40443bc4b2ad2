// What the master and the workers say to each other, between threads or between ranks.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/job/job.hpp"

namespace ddsweep {

/// The data follows as a broadcast.
struct Start {
  Settings job;
  std::vector<Seat> seats;  ///< one for each thread

  bool shares_data = false;
  std::vector<int> cpus;  ///< to move to, if any

  void serialize(auto& archive) { archive(job, seats, shares_data, cpus); }
};

/// Work for one thread. Small tasks travel together, so that messages do not outweigh them.
struct Bundle {
  Index id = 0;
  std::vector<Task> tasks;

  void serialize(auto& archive) { archive(id, tasks); }
};

/// Save what you can, and report.
struct Stop {
  void serialize(auto& /*archive*/) {}
};

using Order = std::variant<Start, Bundle, Stop>;

/// What a rank's threads have done since its last report.
struct Report {
  std::vector<Row> rows;
  std::map<std::string, std::string> checkpoints;  ///< to be stored after the rows
  std::vector<Index> finished_bundles;
  double cost_done = 0;
  bool wants_stop = false;

  [[nodiscard]] bool has_news() const {
    return !rows.empty() || !checkpoints.empty() || !finished_bundles.empty() || cost_done > 0 ||
           wants_stop;
  }
  void serialize(auto& archive) {
    archive(rows, checkpoints, finished_bundles, cost_done, wants_stop);
  }
};

}  // namespace ddsweep
