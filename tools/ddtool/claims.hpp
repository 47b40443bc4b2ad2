#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ddsweep/analysis/claims.hpp"

namespace ddsweep {

/// {"claims": [...], "findings": [...]}, each with its numbers and with a sentence about them.
nlohmann::ordered_json claims_json(std::span<const Experiment> own,
                                   std::span<const Experiment> others);

/// Bytes that are not UTF-8, as in some file names, become U+FFFD.
std::string json_text(const nlohmann::ordered_json& json, int indent);

}  // namespace ddsweep
