// The commands that fit one cell, of a job or of stored results.
#pragma once

#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

Exit dump_command(const Arguments& arguments);
Exit predict_command(const Arguments& arguments);

}  // namespace ddsweep
