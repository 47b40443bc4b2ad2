#include "core/cgroup.hpp"

#include <algorithm>
#include <string>

#include "ddsweep/core/text.hpp"

namespace ddsweep {

std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                  std::istream&& groups) {
  std::vector<std::filesystem::path> folders;
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');  // id:controllers:path, with no controllers in version 2
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    folders.push_back(std::filesystem::path("/sys/fs/cgroup") / fields[1]);
    // The path may have colons of its own, as under containerd.
    const std::filesystem::path path = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (const auto& name : path.relative_path()) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace ddsweep
