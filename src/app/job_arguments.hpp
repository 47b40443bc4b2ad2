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

/// The job file, if there is one, with its overrides, and its data. `stored` are the results that
/// it is to add to, if any.
std::shared_ptr<const Sweep> load_sweep(const Arguments& arguments,
                                        const Contents* stored = nullptr,
                                        std::optional<Index> threads = std::nullopt);

/// --gpus, which only a model that starts programs can use.
std::optional<Index> gpus_of(const Arguments& arguments, const Job& job);

/// --out, or else the job file's name with .h5, or results.h5, in the working directory.
Path results_path(const Arguments& arguments);

Shard shard_of(const Arguments& arguments);

}  // namespace ddsweep
