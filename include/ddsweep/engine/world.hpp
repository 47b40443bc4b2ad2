#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// The ranks of a run, and the only user of MPI. A lone process never starts MPI, which would cost
/// a third of a second and aborts under plain srun. Nothing here blocks, because a blocking
/// receive spins: callers poll, and sleep for `pause`.
class World {
 public:
  struct Message {
    Index from;
    std::string bytes;
  };

  /// Refuses a launch whose processes cannot find each other.
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  /// On the master, dismisses the workers.
  ~World();

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index size() const { return size_; }

  /// `bytes` must not be empty. Messages to one rank arrive in order.
  void send(Index to, std::string bytes);
  std::optional<Message> poll();
  /// Polls and sleeps until there is a message, or until this worker is dismissed.
  std::optional<Message> wait();
  [[nodiscard]] bool dismissed() const { return farewells_ > 0; }
  /// The seconds to sleep before polling again: few just after traffic, more as it stays quiet.
  double pause();

  /// Every rank calls this together, and ends with the master's bytes.
  void broadcast(std::string& bytes) const;

  /// Ends all ranks, for a worker that cannot go on.
  [[noreturn]] static void abort();
  static std::string library_version();

 private:
  struct Traffic;

  Index rank_ = 0;
  Index size_ = 1;
  Index farewells_ = 0;
  double pause_ = 0;
  std::unique_ptr<Traffic> traffic_;  // null in a lone process
};

/// Whether this process should speak for a launch that World refused, so that one does.
bool is_first_process();

}  // namespace ddsweep
