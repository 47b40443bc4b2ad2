#pragma once

#include <set>

#include "ddsweep/engine/plan.hpp"
#include "ddsweep/engine/run.hpp"
#include "engine/pool.hpp"
#include "engine/row_sink.hpp"
#include "engine/scheduler.hpp"

namespace ddsweep {

/// A rank that has been silent for this long is given up, once nothing else is left to wait for.
inline constexpr double kLostSeconds = 120;

/// Remembers when a stop was first asked for.
class Grace {
 public:
  explicit Grace(StopRequest request) : request_(std::move(request)) {}

  void begin();
  bool has_begun();
  /// Whether a stopped run has had its time to save its work.
  bool is_over();

 private:
  StopRequest request_;
  std::optional<double> began_;
};

/// Hands out a plan's tasks, and passes what comes back to a sink.
class Master {
 public:
  /// Takes the plan's tasks and copies.
  Master(World& world, const std::shared_ptr<const Sweep>& sweep, Plan& plan,
         const Cluster& cluster, RowSink& sink, const std::string& results = "");

  /// Until all is done, or until a stop and the tasks' answer to it.
  Summary run(Grace& grace, const std::function<void(const Progress&)>& on_progress);

 private:
  void hand_out();
  void take(Report report, Grace& grace);
  void stop();
  /// Names the ranks that have gone silent, and says whether only they have work.
  bool waits_in_vain();

  World& world_;
  const Sweep& sweep_;
  const Aliases& aliases_;
  const Cluster& cluster_;
  RowSink& sink_;
  Interned<Provenance> provenance_;
  Summary summary_;
  double cost_;
  double cost_done_ = 0;
  Scheduler scheduler_;
  Pool pool_;
  std::set<Index> named_ranks_;
  bool stopping_ = false;
};

}  // namespace ddsweep
