#pragma once

#include <thread>

namespace ddsweep {

/// Leaves a thread running that is inside a call which cannot be interrupted.
void abandon(std::thread& thread);

/// If so, the process must end without running its libraries' exit handlers under those threads.
bool threads_left_running();

/// Keeps libraries from starting OpenMP threads on behalf of the calling thread. OpenBLAS's OpenMP
/// build asks each caller for its own count, and that starts as OMP_NUM_THREADS.
void keep_openmp_serial();

void sleep_seconds(double seconds);

}  // namespace ddsweep
