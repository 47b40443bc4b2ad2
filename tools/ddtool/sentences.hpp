// The words in which `claims`, `status` and the report state what was found.
#pragma once

#include "ddsweep/analysis/findings.hpp"

namespace ddsweep {

std::string evidence_text(const Evidence& evidence);
std::vector<std::string> findings_text(const Findings& found);

/// A line for each of the first reasons, with its count and, on a second line, its first cell.
std::vector<std::string> trouble_lines(const Troubles& troubles, const Job& job);

}  // namespace ddsweep
