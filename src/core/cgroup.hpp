#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

namespace ddsweep {

/// The folders of this process's control groups, version 1 or 2, and of all their ancestors, any
/// of which may hold a limit for `controller`.
std::vector<std::filesystem::path> cgroup_folders(
    std::string_view controller, std::istream&& groups = std::ifstream("/proc/self/cgroup"));

}  // namespace ddsweep
