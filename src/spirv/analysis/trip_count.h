#pragma once

// Runs loops at compile time, as far as their tests depend on constants.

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
/// Goal::Legalize does it also try a slower way, which follows several variables.
std::optional<TripCount> find_trip_count(const Context& context, Id loop, uint32_t limit);

/// Runs one scalar phi of a loop that starts with a constant: the first that a question meets.
class CounterSimulation {
 public:
  CounterSimulation(const Context& context, Id loop)
      : context_(context), module_(context.module), loop_(loop) {}

  /// Its bits on the current trip, if it is computed from the counter and constants alone.
  std::optional<uint64_t> value_of(Id id, uint32_t depth = 0);
  /// Takes the back edge. Returns whether there is a counter whose next value is known.
  bool advance();

  /// Starts anew, and counts the repeats before `condition` first has this outcome, up to `limit`.
  std::optional<uint32_t> repeats_until(Id condition, bool outcome, uint32_t limit);

 private:
  const Context& context_;
  const Module& module_;
  Id loop_;
  Id counter_;
  uint64_t current_ = 0;
};

}  // namespace whittle::spirv
