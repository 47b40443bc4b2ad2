#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ddsweep {

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);
std::optional<double> environment_number(const char* name);

std::string host_name();

/// The CPUs that a process may run on; by default, this one.
std::vector<int> allowed_cpus(int process = 0);

/// Those that the calling thread could move to, if it chose to leave the ones that it was bound to.
std::vector<int> reachable_cpus();
/// Moves the calling thread, and so the threads that it starts. With no CPUs it stays.
void run_on_cpus(std::span<const int> cpus);

/// How many CPUs' worth of time cgroups and SLURM grant on this node; infinite with no limit.
double cpu_quota();

/// Seconds on a clock that never jumps, for durations.
double steady_seconds();

/// The shortest of a few runs of `work`.
double least_seconds(const std::function<void()>& work);

/// Seconds since 1970, for times that other processes read.
double unix_seconds();

}  // namespace ddsweep
