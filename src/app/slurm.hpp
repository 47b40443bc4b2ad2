#pragma once

#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

Exit submit_command(const Arguments& arguments);

/// Puts the SLURM job, or array task, that this process runs in back in the queue.
void requeue_this_job();

}  // namespace ddsweep
