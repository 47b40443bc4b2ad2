#include "ddsweep/core/memory.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <mutex>
#include <string>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/cgroup.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/parallel.hpp"

namespace ddsweep {
namespace {

constexpr Index kHugePage = 1 << 21;
constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// From a file of lines like "MemAvailable:  1234 kB".
std::optional<double> kernel_figure(const char* file, std::string_view name) {
  std::ifstream lines(file);
  for (std::string word; lines >> word;) {
    if (double kibibytes = 0; word == name && lines >> kibibytes) return kibibytes * 1024;
  }
  return std::nullopt;
}

double own_figure(std::string_view name) {
  return kernel_figure("/proc/self/status", name).value_or(0);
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

// Some clusters enforce the allocation by polling, with no cgroup. Zero means the whole node. A job
// has both variables only if it has inherited one, and that must not hold it back.
double slurm_memory() {
  const double mebibytes = std::max(environment_number("SLURM_MEM_PER_NODE").value_or(0),
                                    environment_number("SLURM_MEM_PER_CPU").value_or(0) *
                                        environment_number("SLURM_CPUS_ON_NODE").value_or(0));
  return mebibytes > 0 ? mebibytes * 0x1p20 : kUnlimited;
}

void advise(std::span<std::byte> memory, std::size_t page, int advice) {
  void* start = memory.data();
  std::size_t size = memory.size();
  if (std::align(page, page, start, size) != nullptr) madvise(start, size / page * page, advice);
}

}  // namespace

void prefer_huge_pages(std::span<std::byte> memory) { advise(memory, kHugePage, MADV_HUGEPAGE); }

void prepare_pages(std::span<std::byte> memory) {
  prefer_huge_pages(memory);
  if (team_threads() == 1) return;
  parallel_pieces(std::ssize(memory), kHugePage,
                  [&, page = getpagesize()](Index first, Index count) {
                    for (Index place = first; place < first + count; place += page) {
                      memory[place] = {};
                    }
                  });
}

void release_pages(std::span<std::byte> memory) { advise(memory, getpagesize(), MADV_DONTNEED); }

std::string large_string(std::size_t size) {
  std::string bytes;
  reserve_large(bytes, size);
  bytes.resize(size);
  return bytes;
}

double available_memory() {
  return std::min({kernel_figure("/proc/meminfo", "MemAvailable:").value_or(kUnlimited),
                   cgroup_memory(), slurm_memory(), available_address_space()});
}

bool has_room_for(double bytes) {
  const double limit = std::min({cgroup_memory(), slurm_memory(), available_address_space()});
  return bytes <= std::min(available_memory(), limit - own_figure("VmRSS:"));
}

bool with_unplanned_memory(double bytes, const std::function<void()>& work) {
  constexpr double kNegligibleBytes = 4e6;
  if (bytes < kNegligibleBytes) {
    work();
    return true;
  }
  static std::mutex mutex;
  static std::condition_variable ended;
  static double promised = 0;
  bytes = std::floor(bytes);  // so that no rounding builds up
  std::unique_lock lock(mutex);
  while (!has_room_for(promised + bytes)) {
    if (promised == 0) return false;
    ended.wait(lock);
  }
  promised += bytes;
  lock.unlock();
  struct Promise {
    double bytes;
    ~Promise() {
      const std::scoped_lock ending(mutex);
      promised -= bytes;
      ended.notify_all();
    }
  } const promise{bytes};
  work();
  return true;
}

// Open MPI and MPICH both keep it there. Containers often have only 64 MB.
double shareable_memory() {
  std::error_code error;
  const auto space = std::filesystem::space("/dev/shm", error);
  return error ? 0 : static_cast<double>(space.available);
}

double available_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) - own_figure("VmSize:") + own_figure("VmRSS:");
}

double peak_memory() { return own_figure("VmHWM:"); }

}  // namespace ddsweep
