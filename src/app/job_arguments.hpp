// What the commands that take a job have in common.
#pragma once

#include <memory>

#include "ddsweep/core/files.hpp"
#include "ddsweep/engine/plan.hpp"
#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

inline constexpr Index kMostThreads = 4096;

/// The one place where models are registered.
std::unique_ptr<Model> make_model(const Job& job, const Dataset& data);

/// The job file with its overrides, and its data.
std::shared_ptr<const Sweep> load_sweep(const Arguments& arguments);

/// --out, or the job's name with .h5 in the working directory.
Path results_path(const Arguments& arguments);

Shard shard_of(const Arguments& arguments);

/// What a run with these arguments would have to do.
Plan plan_of(const Sweep& sweep, const Arguments& arguments);

}  // namespace ddsweep
