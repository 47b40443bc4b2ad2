// From the files and filters on a command line to frames.
#pragma once

#include "ddsweep/analysis/claims.hpp"
#include "ddsweep/job/command_line.hpp"

namespace ddsweep {

Flag where_flag();
/// --where, --history and --best, followed by `own`.
std::vector<Flag> selection_flags(const std::vector<Flag>& own = {});
Selection selection_of(const Arguments& arguments);

/// The files as one table.
Frame read_frame(std::span<const std::string> files, const Selection& selection);

/// Files of one experiment, such as those of its shards.
struct FileGroup {
  std::string name;  ///< theirs, with only as many folders as tell them from the others
  std::vector<NamedResults> files;
};

std::vector<FileGroup> read_groups(std::span<const std::string> files);

}  // namespace ddsweep
