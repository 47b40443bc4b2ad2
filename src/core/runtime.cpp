// Work stealing lets a thread whose task has ended join any other in mid-loop. An OpenMP team is
// fixed when its loop starts.
#include "core/runtime.hpp"

#include <oneapi/tbb/collaborative_call_once.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace ddsweep::runtime {

// No place is reserved for the threads that enter, so that workers can take those that stay empty.
struct Arena {
  explicit Arena(Index threads)
      : limit(tbb::global_control::max_allowed_parallelism, threads + 1),
        arena(static_cast<int>(threads), 0) {}

  tbb::global_control limit;
  tbb::task_arena arena;
};

struct Gate {
  tbb::collaborative_once_flag flag;
};

std::shared_ptr<Arena> make_arena(Index threads) { return std::make_shared<Arena>(threads); }

void enter(Arena& arena, Work work) {
  arena.arena.execute([work] { work.function(work.argument, 0); });
}

void spread(Index count, Work work) {
  tbb::parallel_for(
      Index{0}, count, [work](Index piece) { work.function(work.argument, piece); },
      tbb::simple_partitioner());
}

std::shared_ptr<Gate> make_gate() { return std::make_shared<Gate>(); }

void pass(Gate& gate, Work work) {
  tbb::collaborative_call_once(gate.flag, [work] { work.function(work.argument, 0); });
}

}  // namespace ddsweep::runtime
