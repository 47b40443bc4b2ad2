// The parts of a results file that are too irregular for arrays, as JSON.
#pragma once

#include "ddsweep/store/header.hpp"

namespace ddsweep {

/// The header's schema, values and ladders.
std::string schema_json(const Header& header);
/// Sets those, and the job. Throws hdf5::Error for text that is not of this form.
void read_schema_json(const std::string& text, const Settings& job, Header& header);

std::string provenance_json(std::span<const Interned<Provenance>> all);
std::vector<Interned<Provenance>> read_provenance_json(const std::string& text);

}  // namespace ddsweep
