#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ddsweep {

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);
std::optional<double> environment_number(const char* name);

std::string host_name();

/// The CPUs that a process may run on; by default, this one.
std::vector<int> allowed_cpus(int process = 0);

/// How many CPUs' worth of time cgroups and SLURM grant on this node; infinite with no limit.
double cpu_quota();

/// Seconds on a clock that never jumps, for durations.
double steady_seconds();

/// The shortest of a few runs of `work`.
double least_seconds(const std::function<void()>& work);

/// Seconds since 1970, for times that other processes read.
double unix_seconds();

}  // namespace ddsweep
