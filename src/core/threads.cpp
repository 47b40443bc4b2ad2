#include "ddsweep/core/threads.hpp"

#include <atomic>

#include <dlfcn.h>

namespace ddsweep {
namespace {

std::atomic<bool> abandoned = false;

}  // namespace

void abandon(std::thread& thread) {
  abandoned = true;
  thread.detach();
}

bool threads_left_running() { return abandoned; }

void keep_openmp_serial() {
  if (void* set_count = dlsym(RTLD_DEFAULT, "omp_set_num_threads")) {
    reinterpret_cast<void (*)(int)>(set_count)(1);
  }
}

void sleep_seconds(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace ddsweep
