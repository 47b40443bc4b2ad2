// OpenBLAS starts a thread for each allowed CPU as it is loaded, before main can tell it not to:
// 64 ranks on a 64-core node would make 4,096 of them, which is past many users' limit. So the
// process narrows itself to one CPU before any library is initialised, and widens again in main.
#include "app/blas.hpp"

#include <cblas.h>
#include <sched.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/threads.hpp"

namespace ddsweep {
namespace {

cpu_set_t given_cpus;
bool narrowed = false;

void narrow_to_one_cpu(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  const int cpu = sched_getcpu();
  if (cpu < 0 || sched_getaffinity(0, sizeof(given_cpus), &given_cpus) != 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  narrowed = sched_setaffinity(0, sizeof(one), &one) == 0;
}

[[gnu::used, gnu::section(".preinit_array")]] auto* const kBeforeLibraries = narrow_to_one_cpu;

}  // namespace

void make_blas_single_threaded() {
  openblas_set_num_threads(1);
  keep_openmp_serial();
  if (narrowed) sched_setaffinity(0, sizeof(given_cpus), &given_cpus);
}

std::string blas_version() {
  return fmt::format("OpenBLAS {} ({})", split(openblas_get_config(), ' ').at(1),
                     openblas_get_corename());
}

}  // namespace ddsweep
