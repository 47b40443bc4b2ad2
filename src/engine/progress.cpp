#include "engine/progress.hpp"

#include <algorithm>

#include <unistd.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr double kBarSeconds = 0.2;
constexpr double kLineSeconds = 5;
constexpr std::size_t kBarLength = 20;

}  // namespace

Progress::Progress(Index cells, double cost)
    : cells_(cells),
      cost_(cost),
      on_terminal_(isatty(STDERR_FILENO) == 1),
      began_(steady_seconds()),
      next_(began_ + (on_terminal_ ? kBarSeconds : kLineSeconds)) {}

void Progress::add(Index cells, double cost) {
  cells_done_ += cells;
  cost_done_ += cost;
}

void Progress::tick() {
  const double now = steady_seconds();
  if (now < next_) return;
  const double elapsed = now - began_;
  const double share = std::min(cost_done_ / cost_, cells_done_ < cells_ ? 0.99 : 1.0);
  std::string text = fmt::format("{:3.0f}%  {} of {}, {}", 100 * share, grouped(cells_done_),
                                 counted(cells_, "cell"), duration_text(elapsed));
  if (share > 0) text += fmt::format(", {} left", duration_text(elapsed * (1 - share) / share));
  if (on_terminal_) {
    const std::string bar(static_cast<std::size_t>(share * kBarLength), '#');
    std::fputs(fmt::format("\r[{:{}}] {}\033[K", bar, kBarLength, text).c_str(), stderr);
  } else {
    say("{}", text);
  }
  next_ = now + (on_terminal_ ? kBarSeconds : std::clamp(elapsed / 4, kLineSeconds, 300.0));
}

void Progress::erase() const {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

}  // namespace ddsweep
