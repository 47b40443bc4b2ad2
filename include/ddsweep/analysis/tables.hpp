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

/// `text` as one CSV field that no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

}  // namespace ddsweep
