#pragma once

#include <string>

#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

struct OptionHelp {
  std::string key;
  std::string fallback;  ///< the default, as text; empty if there is none
  std::string meaning;
};

/// Each key of any of the schemas once, by section.
std::vector<OptionHelp> option_help(std::span<const Schema> schemas);

/// The help for one command, or for the whole program if `command` is null.
std::string help_text(const Program& program, const Command* command);

/// The same as a man page.
std::string manual_text(const Program& program);

}  // namespace ddsweep
