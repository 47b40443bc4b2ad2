// Where a cell that is somebody else's program keeps its output and its own files.
#pragma once

#include "ddsweep/core/files.hpp"
#include "ddsweep/job/cell.hpp"

namespace ddsweep {

/// FILE.h5.parts
inline Path parts_folder_of(const Path& file) { return file.string() + ".parts"; }

inline Path cells_folder_of(const Path& file) { return parts_folder_of(file) / "cells"; }

/// Named by the cell's values and by its experiment's checksum, so that edited code never finds the
/// checkpoints of the old.
Path folder_of_cell(const Path& file, const std::string& checksum, const Cell& cell);

inline Path log_beside(const Path& cell_folder) { return cell_folder.string() + ".log"; }

}  // namespace ddsweep
