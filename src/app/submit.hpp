#pragma once

#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

Exit submit_command(const Arguments& arguments);

}  // namespace ddsweep
