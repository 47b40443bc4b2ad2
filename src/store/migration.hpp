// From earlier formats to the present one. Format 1 had two models built in.
#pragma once

#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// Gives the header its job, under the schema that format 1 took for granted.
void describe_format1(const Settings& job, Header& header);

std::string format1_history_fields();

/// Adds to the rows and the header what format 1 left to be worked out.
void upgrade_format1(Results& results, std::span<const double> ladder);

/// Gives the header the axes that its model has gained since format 2, at the values that it then
/// took for granted. Cells that are read after this have them.
void add_later_axes(Header& header);

/// Gives the job the one way that there was to split and scale data, and marks dead networks.
void upgrade_format2(Results& results);

}  // namespace ddsweep
