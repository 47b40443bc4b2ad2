#include "ddsweep/core/memory.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>
#include <string>

#include <sys/mman.h>
#include <sys/resource.h>

#include "core/cgroup.hpp"
#include "ddsweep/core/environment.hpp"

namespace ddsweep {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

double node_memory() {
  std::ifstream info("/proc/meminfo");
  std::string name;
  double kibibytes = 0;
  while (info >> name >> kibibytes) {
    if (name == "MemAvailable:") return kibibytes * 1024;
    info.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return kUnlimited;
}

double cgroup_memory() {
  double least = kUnlimited;
  for (const auto& folder : cgroup_folders("memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (double limit = 0; std::ifstream(folder / name) >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

// Some clusters enforce the allocation by polling, with no cgroup. Zero means the whole node.
double slurm_memory() {
  const double mebibytes = environment_number("SLURM_MEM_PER_NODE")
                               .value_or(environment_number("SLURM_MEM_PER_CPU").value_or(0) *
                                         environment_number("SLURM_CPUS_ON_NODE").value_or(0));
  return mebibytes > 0 ? mebibytes * 0x1p20 : kUnlimited;
}

}  // namespace

void prefer_huge_pages(std::span<std::byte> memory) {
  constexpr std::size_t kHugePage = std::size_t{1} << 21U;
  void* start = memory.data();
  std::size_t size = memory.size();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

double available_memory() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({node_memory(), cgroup_memory(), slurm_memory(),
                   static_cast<double>(address_space.rlim_cur)});
}

}  // namespace ddsweep
