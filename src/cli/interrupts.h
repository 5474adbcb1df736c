#pragma once

#include <csignal>

namespace whittle::cli {

/// From now on the first SIGINT, SIGTERM or SIGHUP is only noted. A second ends the process.
void defer_interrupts();

bool is_interrupted();

/// Ends the process by the signal that was noted, if any, so that the caller sees the cause.
void end_if_interrupted();

/// The signals that are deferred. A child must block them, since a terminal sends them to it too.
sigset_t deferred_interrupts();

}  // namespace whittle::cli
