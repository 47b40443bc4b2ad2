#include <atomic>
#include <csignal>

#include "ddsweep/engine/run.hpp"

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
  // A file size limit should fail the write, with its message, and not kill us.
  std::signal(SIGXFSZ, SIG_IGN);  // NOLINT(cert-err33-c): cannot fail for this signal
}

bool stop_signalled() { return signalled; }

bool cancel_signalled() { return cancelled; }

}  // namespace ddsweep
