#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// A rank that has been silent for this long is not waited for by a run that is ending.
inline constexpr double kAnswerSeconds = 6;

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
  /// This process alone, whatever launched it.
  struct Alone {};
  explicit World(Alone /*unused*/);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  /// Waits for all other ranks, so the master calls `dismiss` first.
  ~World();

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index size() const { return size_; }

  /// `bytes` must not be empty. Messages to one rank arrive in order.
  void send(Index to, std::string bytes);
  /// On a worker, this also tells the master now and then that it is alive.
  std::optional<Message> poll();
  [[nodiscard]] bool dismissed() const;
  /// The seconds to sleep before polling again: few just after traffic, more as it stays quiet.
  double pause();

  /// On the master: the ranks not heard from for so many of the seconds in which it has listened.
  [[nodiscard]] std::vector<Index> silent_ranks(double seconds) const;

  /// Asked with the seconds since any progress. If it is true, the master must abort.
  using GiveUp = std::function<bool(double)>;

  /// Every rank calls this together, and ends with the master's bytes. False if it gave up.
  bool broadcast(std::string& bytes, const GiveUp& give_up);

  /// The same, into one copy for all the ranks of a node that are `willing`, which lasts as long as
  /// the process. The master's own bytes are lost as it goes. Nothing if it gave up.
  std::optional<std::string_view> share(std::span<std::byte> bytes, bool willing,
                                        const GiveUp& give_up);

  /// On the master: ends the workers, and returns the ranks that did not answer. If there are any,
  /// it must abort.
  std::vector<Index> dismiss();

  /// Ends all ranks, with this exit status.
  [[noreturn]] static void abort(Exit status);
  static std::string library_version();

 private:
  struct Traffic;

  Index rank_ = 0;
  Index size_ = 1;
  double pause_ = 0;
  std::unique_ptr<Traffic> traffic_;  // null in a lone process
};

/// Whether this process should speak for a launch that World refused, so that one does.
bool is_first_process();

}  // namespace ddsweep
