#include "ddsweep/core/environment.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <numeric>

#include <sched.h>
#include <unistd.h>

#include "core/cgroup.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<double> environment_number(const char* name) {
  return to_number(environment(name).value_or(""));
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

std::vector<int> allowed_cpus(int process) {
  cpu_set_t mask{};
  if (sched_getaffinity(process, sizeof(mask), &mask) != 0) return {0};
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

// The kernel keeps only those that the process's cpuset has.
std::vector<int> reachable_cpus() {
  const std::vector<int> bound = allowed_cpus();
  std::vector<int> all(CPU_SETSIZE);
  std::iota(all.begin(), all.end(), 0);
  run_on_cpus(all);
  all = allowed_cpus();
  run_on_cpus(bound);
  return all;
}

void run_on_cpus(std::span<const int> cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus) CPU_SET(cpu, &mask);
  if (!cpus.empty()) sched_setaffinity(0, sizeof(mask), &mask);
}

double cpu_quota() {
  double least =
      environment_number("SLURM_CPUS_ON_NODE").value_or(std::numeric_limits<double>::infinity());
  for (const auto& folder : cgroup_folders("cpu")) {
    double quota = 0;
    double period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period ||
        (std::ifstream(folder / "cpu.cfs_quota_us") >> quota &&
         std::ifstream(folder / "cpu.cfs_period_us") >> period && quota > 0)) {
      least = std::min(least, quota / period);
    }
  }
  return least;
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double least_seconds(const std::function<void()>& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 4; ++run) {
    const double began = steady_seconds();
    work();
    least = std::min(least, steady_seconds() - began);
  }
  return least;
}

double unix_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace ddsweep
