#pragma once

#include <optional>

#include "spirv/context.h"

namespace whittle::spirv {

/// How often a loop takes its back edge at most, and the test that then ends it.
struct TripCount {
  uint32_t repeats;
  Id test;  ///< An If directly in the body, or the Latch; none for a loop that never repeats.
  bool exits_when = false;
  /// Whether the test is known to let the earlier trips go on.
  bool passes_until_then = true;
};

/// Finds the count by running the loop's induction variable, up to `limit` repeats. Only under
/// Goal::Legalize does it try the slower LoopInterpreter too.
std::optional<TripCount> find_trip_count(const Context& context, Id loop, uint32_t limit);

}  // namespace whittle::spirv
