#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "engine/messages.hpp"

namespace ddsweep {

/// A rank's compute threads. The main thread feeds them and collects their reports. They are one
/// Team, so the cores of those that have no bundle go to the loops of the others.
class Pool {
 public:
  Pool(std::shared_ptr<const Sweep> sweep, std::vector<Seat> seats);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// A thread inside a long library call cannot be interrupted, and is left running.
  ~Pool();

  void submit(Bundle bundle);
  /// Asks running tasks to save their work and end.
  void stop();
  /// Waits until a bundle finishes, or for `seconds`, and returns all that is new.
  Report collect(double seconds);

  struct Shared;

 private:
  std::shared_ptr<Shared> shared_;
  std::vector<Seat> seats_;
  std::vector<std::thread> threads_;
};

}  // namespace ddsweep
