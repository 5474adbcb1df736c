#pragma once

#include <csignal>

namespace whittle {

/// The signals that `defer_interrupts` holds back. A child must block them, since a terminal sends
/// them to it too.
sigset_t deferred_signals();

}  // namespace whittle
