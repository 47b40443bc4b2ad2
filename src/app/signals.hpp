#pragma once

namespace ddsweep {

/// From now on, the signals that ask a job to end are only noted, and so is a closed pipe.
void catch_stop_signals();
bool stop_signalled();
/// Whether a signal other than SIGUSR1, the warning of a time limit, has come.
bool cancel_signalled();

}  // namespace ddsweep
