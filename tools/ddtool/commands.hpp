#pragma once

#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

Command status_command();
Command export_command();
Command curves_command();
Command plot_command();
Command claims_command();
Command report_command();
Command merge_command();
Command fetch_command();

}  // namespace ddsweep
