// Data that can be swept, but whose curve would mislead. These are warnings, because refusing or
// repairing such data would cut off the results that are stored under its checksum.
#pragma once

#include <string>
#include <vector>

#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// `test_samples` is data.test_samples, which has not been applied to `data` yet.
std::vector<std::string> hazards_of(const Dataset& data, Index test_samples);

/// Whether a column holds whole numbers that rise in every row. In a sorted table, such ids give
/// the labels away.
bool counts_up(const Table& table, Index column);

}  // namespace ddsweep
