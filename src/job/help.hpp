#pragma once

#include <string>

#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

/// The help for one command, or for the whole program if `command` is null.
std::string help_text(const Program& program, const Command* command);

/// The same as a man page.
std::string manual_text(const Program& program);

}  // namespace ddsweep
