#include "ddsweep/core/parallel.hpp"

#include <exception>
#include <thread>
#include <tuple>
#include <utility>

#include <unistd.h>

#include "core/runtime.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/threads.hpp"

namespace ddsweep {
namespace {

/// What a piece inherits from the loop that it belongs to.
struct Context {
  Index threads = 1;
  const std::function<bool()>* stopping = nullptr;
  const std::function<void(double)>* listener = nullptr;
};

thread_local Context context;

void within(Context inner, const auto& work) {
  struct Restorer {
    Context outer;
    ~Restorer() { context = outer; }
  } const restorer{std::exchange(context, inner)};
  work();
}

struct Interruption {};

void stop_if_asked() {
  if (context.stopping != nullptr && (*context.stopping)()) throw Interruption();
}

// oneTBB starts its threads on the CPUs that the process had when it first looked.
void settle_helper() {
  keep_openmp_serial();
  run_on_cpus(allowed_cpus(getpid()));
}

// The runtime orders the pieces after their loop's start and before its end. The two atomics say so
// again, since ThreadSanitizer cannot see into a library that was built without it.
class Loop {
 public:
  Loop(Context inherited, const std::function<void(Index)>& body)
      : context_(inherited), body_(body) {
    has_begun_.store(true, std::memory_order_release);
  }

  [[nodiscard]] runtime::Work work() {
    return {[](void* loop, Index piece) { static_cast<Loop*>(loop)->run(piece); }, this};
  }

  void finish() const {
    std::ignore = pieces_done_.load(std::memory_order_acquire);
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void run(Index piece) noexcept {
    std::ignore = has_begun_.load(std::memory_order_acquire);
    if (thread_local bool is_new = true; std::exchange(is_new, false)) {
      std::this_thread::get_id() == owner_ ? keep_openmp_serial() : settle_helper();
    }
    try {
      if (!has_failed_.load(std::memory_order_relaxed)) {
        within(context_, [&] {
          stop_if_asked();
          body_(piece);
        });
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) error_ = std::current_exception();
    }
    pieces_done_.fetch_add(1, std::memory_order_release);
  }

  std::thread::id owner_ = std::this_thread::get_id();
  Context context_;
  const std::function<void(Index)>& body_;
  std::exception_ptr error_;
  std::atomic<bool> has_failed_ = false;
  std::atomic<Index> pieces_done_ = 0;
  std::atomic<bool> has_begun_;
};

}  // namespace

Team::Team(Index threads)
    : threads_(threads), arena_(threads > 1 ? runtime::make_arena(threads) : nullptr) {}

void Team::run(const std::function<void()>& work) const {
  if (!arena_) return work();
  const std::function<void(Index)> body = [&](Index /*piece*/) { work(); };
  Loop loop({threads_, context.stopping, context.listener}, body);
  runtime::enter(*arena_, loop.work());
  loop.finish();
}

Index team_threads() { return context.threads; }

void parallel_for(Index count, const std::function<void(Index)>& body) {
  if (count > 1 && context.threads > 1) {
    Loop loop(context, body);
    runtime::spread(count, loop.work());
    return loop.finish();
  }
  for (Index piece = 0; piece < count; ++piece) {
    stop_if_asked();
    body(piece);
  }
}

bool interruptible(const std::function<bool()>& stopping, const std::function<void()>& work) {
  try {
    within({context.threads, &stopping, context.listener}, work);
    return true;
  } catch (const Interruption&) {
    return false;
  }
}

void uninterrupted(const std::function<void()>& work) {
  within({context.threads, nullptr, context.listener}, work);
}

void counting_operations(const std::function<void(double)>& listener,
                         const std::function<void()>& work) {
  within({context.threads, context.stopping, &listener}, work);
}

void count_operations(double operations) {
  if (context.listener != nullptr) (*context.listener)(operations);
}

Once::Once() : gate_(runtime::make_gate()) {}

void Once::run(const std::function<void()>& work) {
  if (is_done_.load(std::memory_order_acquire)) return;
  std::function<void()> whole = [&] {
    work();
    is_done_.store(true, std::memory_order_release);
  };
  const auto call = [](void* function, Index /*piece*/) {
    (*static_cast<std::function<void()>*>(function))();
  };
  runtime::pass(*gate_, {call, &whole});
  std::ignore = is_done_.load(std::memory_order_acquire);
}

}  // namespace ddsweep
