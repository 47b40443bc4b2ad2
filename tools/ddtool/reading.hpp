// From the files and filters on a command line to frames.
#pragma once

#include "ddsweep/analysis/claims.hpp"
#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

Flag where_flag();
/// --where, --history and --penalty-by, followed by `own`.
std::vector<Flag> selection_flags(const std::vector<Flag>& own = {});
Selection selection_of(const Arguments& arguments);

/// The union of the files, which must be of one experiment.
Results read_union(std::span<const std::string> files);

/// The files joined wherever they are of one experiment.
std::vector<Experiment> read_experiments(std::span<const std::string> files,
                                         const Selection& selection);

}  // namespace ddsweep
