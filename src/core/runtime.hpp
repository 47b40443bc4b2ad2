// What parallel.cpp needs of a scheduler. oneTBB is the one, and tools/benchmark/projection.cpp has
// another, which only takes times.
#pragma once

#include <memory>

#include "ddsweep/core/index.hpp"

namespace ddsweep::runtime {

/// A bare function, so that another thread reads nothing of the caller's before it has
/// synchronised. Only `pass` lets it throw.
struct Work {
  void (*function)(void* argument, Index piece);
  void* argument;
};

struct Arena;
std::shared_ptr<Arena> make_arena(Index threads);
/// Runs piece 0 in the arena, perhaps on one of its own threads.
void enter(Arena& arena, Work work);
/// From inside an arena, runs so many pieces.
void spread(Index count, Work work);

struct Gate;
std::shared_ptr<Gate> make_gate();
/// Runs piece 0 on this thread, or waits for the thread that is running it, unless it has been run.
void pass(Gate& gate, Work work);

}  // namespace ddsweep::runtime
