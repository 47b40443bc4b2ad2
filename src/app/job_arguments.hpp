// What the commands that take a job have in common.
#pragma once

#include <memory>

#include "ddsweep/core/files.hpp"
#include "ddsweep/engine/plan.hpp"
#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

inline constexpr Index kMostThreads = 4096;

/// The models that come with ddsweep.
void register_own_models();

/// Those of all registered models, with the default one first.
std::vector<Schema> job_schemas();

/// The job file, if there is one, with its overrides, and its data.
std::shared_ptr<const Sweep> load_sweep(const Arguments& arguments);

/// --out, or else the job file's name with .h5, or results.h5, in the working directory.
Path results_path(const Arguments& arguments);

Shard shard_of(const Arguments& arguments);

/// What a run with these arguments would have to do.
Plan plan_of(const Sweep& sweep, const Arguments& arguments);

}  // namespace ddsweep
