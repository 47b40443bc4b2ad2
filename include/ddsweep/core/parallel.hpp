// Loops whose pieces run on whichever threads of a team have nothing else to do. A piece's
// arithmetic must not depend on the thread that runs it, so that results never do.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>

#include "ddsweep/core/index.hpp"

namespace ddsweep {
namespace runtime {
struct Arena;
struct Gate;
}  // namespace runtime

/// The cores of one process, which its tasks share.
class Team {
 public:
  explicit Team(Index threads);

  /// Runs `work`, whose loops then use the team. Several threads may call this at once, and no more
  /// than the team's threads are ever busy. Outside it, loops run on their caller alone.
  void run(const std::function<void()>& work) const;

 private:
  Index threads_;
  std::shared_ptr<runtime::Arena> arena_;
};

/// Of the team that the caller runs in.
Index team_threads();

/// Calls body(i) for each i below `count`, in any order. If one throws, the others may be skipped.
void parallel_for(Index count, const std::function<void(Index)>& body);

/// Calls body(first, count) for the pieces of [0, total) that are `step` long.
void parallel_pieces(Index total, Index step, const auto& body) {
  const auto piece = [&](Index i) { body(i * step, std::min(step, total - i * step)); };
  parallel_for(ceil_div(total, step), std::cref(piece));
}

/// So many are worth a thread, even if each takes only a moment.
inline constexpr Index kNumbersInAPiece = 1 << 15;

/// The same for the rows of a table, in pieces of about that many numbers.
void parallel_rows(Index rows, Index columns, const auto& body) {
  parallel_pieces(rows, ceil_div(kNumbersInAPiece, std::max<Index>(columns, 1)), body);
}

/// Runs `work`, unless `stopping` becomes true. An exception then ends it at the next piece of any
/// loop, and this returns false. Any thread of the team may call `stopping`.
bool interruptible(const std::function<bool()>& stopping, const std::function<void()>& work);
/// For a part of such work that must not be left half done.
void uninterrupted(const std::function<void()>& work);

/// Runs `work`, and tells `listener`, from any thread, what it passes to `count_operations`.
void counting_operations(const std::function<void(double)>& listener,
                         const std::function<void()>& work);
void count_operations(double operations);

/// Work that the first caller does, while later ones help with its loops. A mutex would not do: a
/// thread that holds one may take up another piece while it waits, and need the mutex again.
class Once {
 public:
  Once();

  /// If `work` throws, the next caller tries again.
  void run(const std::function<void()>& work);

 private:
  std::shared_ptr<runtime::Gate> gate_;
  std::atomic<bool> is_done_ = false;
};

}  // namespace ddsweep
