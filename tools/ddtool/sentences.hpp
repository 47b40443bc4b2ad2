// The words in which `claims`, `status` and the report state what was found.
#pragma once

#include "ddsweep/analysis/findings.hpp"
#include "ddsweep/model/cell_files.hpp"

namespace ddsweep {

std::string evidence_text(const Evidence& evidence);
std::vector<std::string> findings_text(const Findings& found);

/// A line for each of the first reasons, with its count and, on further lines, its first cell and
/// where that has its output, if `file` is given.
std::vector<std::string> trouble_lines(const Troubles& troubles, const Header& header,
                                       const Path& file = {});

/// "ridge on mnist".
std::string subject_text(const Settings& job);

}  // namespace ddsweep
