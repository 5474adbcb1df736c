#pragma once

namespace whittle {

/// From now on the first interrupt is only noted, and a second ends the process. An interrupt is
/// SIGINT, SIGTERM or SIGHUP, or on Windows Ctrl-C or Ctrl-Break.
void defer_interrupts();

bool is_interrupted();

/// Ends the process as the interrupt that was noted would have, so that the caller sees the cause.
void end_if_interrupted();

}  // namespace whittle
