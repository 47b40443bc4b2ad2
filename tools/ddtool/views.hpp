#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ddsweep/analysis/frame.hpp"

namespace ddsweep {

/// A figure to explore: the statistics of each point once, and a view of them for each choice of
/// the x axis and of the colours. The first view has `x` there, if it is given. Null if there is
/// nothing to draw.
nlohmann::ordered_json views_json(const std::string& title, const Frame& frame,
                                  const std::optional<std::string>& x = {});

}  // namespace ddsweep
