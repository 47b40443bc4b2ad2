#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ddsweep/core/files.hpp"
#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// An IDX array as a table: its first dimension counts the rows.
Table parse_idx(std::string bytes);

/// The file in `folder` that stands for `name`, one of kIdxFiles.
std::optional<Path> find_idx_file(const Path& folder, std::string_view name);

Dataset read_idx_folder(const Path& folder);

}  // namespace ddsweep
