// HDF5 files that are made on request and can be made again: a cell's dump, a cube of results.
#pragma once

#include "ddsweep/core/files.hpp"
#include "ddsweep/model/arrays.hpp"

namespace ddsweep {

/// Refuses a path that cannot be written, or that holds anything but an earlier file of this kind.
void require_replaceable(const Path& path, const std::string& kind);

void write_array_file(const Path& path, const std::string& kind, const Arrays& content);

}  // namespace ddsweep
