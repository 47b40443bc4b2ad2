// The steps that narrow or reshape a frame.
#pragma once

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

void expand_histories(Frame& frame);

/// `condition` is AXIS=VALUES.
void keep_where(Frame& frame, std::string_view condition);

/// Puts its number in place of each word, such as `threshold`, that means only one in the frame.
void settle_words(Frame& frame);

/// `names` is a list of axes.
void keep_best(Frame& frame, std::string_view names, const std::string& column);

}  // namespace ddsweep
