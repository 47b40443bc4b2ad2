#pragma once

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

/// The axis that tells files apart where none of their keys does.
inline const Name kFile("table.file");

/// All the rows of the files, and the cells that their jobs still lack.
Frame join_files(std::vector<NamedResults> files);

}  // namespace ddsweep
