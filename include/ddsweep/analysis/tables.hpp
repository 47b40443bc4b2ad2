#pragma once

#include <cstdio>

#include "ddsweep/analysis/frame.hpp"
#include "ddsweep/model/arrays.hpp"

namespace ddsweep {

/// CSV with a row for each stored record.
void print_records(std::FILE* out, const Frame& frame);

/// CSV with a row for each point: how many seeds it has, and each metric's statistics over them.
void print_curves(std::FILE* out, const Frame& frame, std::span<const Name> metrics);

/// Each metric as a dense array over all dimensions, NaN where nothing was measured, with the
/// parameter counts, the statuses and the job. A record fills the whole of an axis that it does not
/// use.
Arrays make_cube(const Frame& frame, std::span<const Name> metrics);

/// The same with a dimension only for each axis that varies, and one for all that are zipped. The
/// other axes are coordinates, named in the text `coordinates`. Histories are in arrays of their
/// own.
Arrays make_compact_cube(const Frame& frame, std::span<const Name> metrics);

}  // namespace ddsweep
