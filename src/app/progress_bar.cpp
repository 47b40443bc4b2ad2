#include "app/progress_bar.hpp"

#include <algorithm>
#include <atomic>

#include <unistd.h>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr double kBarSeconds = 0.2;
constexpr double kLineSeconds = 5;
constexpr std::size_t kBarLength = 20;

std::atomic<bool> bar_is_shown = false;
std::atomic<bool> feed_is_unread = false;

}  // namespace

void ProgressBar::show(const Progress& progress) {
  static const bool on_terminal = isatty(STDERR_FILENO) == 1;
  const double now = steady_seconds();
  if (!began_) {
    began_ = now;
    next_ = now + (on_terminal ? kBarSeconds : kLineSeconds);
  }
  if (now < next_) return;
  const double elapsed = now - *began_;
  const double share = std::min(progress.share, progress.cells_done < progress.cells ? 0.99 : 1.0);
  std::string text =
      fmt::format("{:3.0f}%  {} of {}, {}", 100 * share, grouped(progress.cells_done),
                  counted(progress.cells, "cell"), duration_text(elapsed));
  if (share > 0) text += fmt::format(", {} left", duration_text(elapsed * (1 - share) / share));
  if (on_terminal) {
    const std::string bar(static_cast<std::size_t>(share * kBarLength), '#');
    std::fputs(fmt::format("\r[{:{}}] {}\033[K", bar, kBarLength, text).c_str(), stderr);
    bar_is_shown = true;
  } else {
    say("{}", text);
  }
  next_ = now + (on_terminal ? kBarSeconds : std::clamp(elapsed / 4, kLineSeconds, 300.0));
}

void ProgressFeed::show(const Progress& progress) {
  if (steady_seconds() < next_) return;
  next_ = steady_seconds() + kBarSeconds;
  const std::string line =
      fmt::format("{} {} {:.4f}\n", progress.cells_done, progress.cells, progress.share);
  if (write(STDOUT_FILENO, line.data(), line.size()) < 0) feed_is_unread = true;
}

bool ProgressFeed::is_unread() { return feed_is_unread; }

void print_over_bar(const std::string& line) {
  print_message(bar_is_shown.exchange(false) ? "\r\033[K" + line : line);
}

}  // namespace ddsweep
