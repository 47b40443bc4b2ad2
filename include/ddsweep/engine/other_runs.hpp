// Runs that share a results file know of each other, to tell a user who starts the same work twice.
#pragma once

#include "ddsweep/engine/tasks.hpp"
#include "ddsweep/store/lease.hpp"

namespace ddsweep {

/// Lets others know of this run for as long as the result lives.
std::unique_ptr<Lease> announce_run(const Path& parts_folder, Shard shard);

/// Warns of live runs that may be computing the cells of `shard`.
void warn_of_other_runs(const Path& file, Shard shard);

}  // namespace ddsweep
