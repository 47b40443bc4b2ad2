#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "ddsweep/job/job.hpp"

namespace ddsweep {

/// The assignments in the INI text of the job file `path`, with keys in lower case.
std::vector<Assignment> parse_job_text(std::string_view text, const std::filesystem::path& path);

/// The same for the file itself.
std::vector<Assignment> read_job_file(const std::filesystem::path& path);

}  // namespace ddsweep
