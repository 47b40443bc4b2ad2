#include "core/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <string>

#include "ddsweep/core/text.hpp"

namespace ddsweep {

std::vector<std::filesystem::path> cgroup_folders(std::string_view controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');  // id:controllers:path, with no controllers in version 2
    if (fields.size() != 3) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    folders.push_back(std::filesystem::path("/sys/fs/cgroup") / fields[1]);
    for (const auto& name : std::filesystem::path(fields[2]).relative_path()) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace ddsweep
