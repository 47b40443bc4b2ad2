#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "ddsweep/job/options.hpp"

namespace ddsweep {

/// The assignments in the INI text of the job file `path`, with keys in lower case.
std::vector<Assignment> parse_job_text(std::string_view text, const std::filesystem::path& path);

/// The job in a file, with `overrides` replacing its values. Warns of keys that have no effect.
Job read_job(const std::filesystem::path& path, const std::vector<Assignment>& overrides = {});

}  // namespace ddsweep
