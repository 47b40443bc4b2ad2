#include "app/signals.hpp"

#include <atomic>
#include <csignal>

namespace ddsweep {
namespace {

std::atomic<bool> signalled = false;
std::atomic<bool> cancelled = false;

void note_signal(int signal) {
  if (signal != SIGUSR1) cancelled = true;
  signalled = true;
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = note_signal;
    // A second Ctrl-C ends the process at once.
    action.sa_flags = static_cast<int>(signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
  // These should fail the write and not kill us: Ctrl-C also ends the `tee` that reads our
  // messages. Unlike SIG_IGN, a handler is not passed on to other programs.
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, [](int /*signal*/) {});
}

bool stop_signalled() { return signalled; }

bool cancel_signalled() { return cancelled; }

}  // namespace ddsweep
