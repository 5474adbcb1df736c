#pragma once

// The induction variables of loops: their form, and their values from trip to trip.

#include <optional>

#include "spirv/context.h"

namespace whittle::spirv {

/// A loop that starts by comparing a counter, and adds a constant to it on each trip.
///
///   loop { i = phi start, next;  if !(i < bound) { break }  …  continuing { next = i + step } }
struct CountedLoop {
  Id loop;
  Id counter;
  Id start;
  Id next;
  uint64_t step;  ///< Modulo the counter's width.
  Id comparison;
  Id bound;
  Id guard;  ///< The only way to the End. What comes before it has no effect.
  bool exits_when;
  Id continuing;
};
std::optional<CountedLoop> as_counted(const Module& module, Id loop);

/// Whether running the instruction once more or once less would change nothing.
inline bool has_no_effect(const Inst& inst) {
  return effect(inst.op) <= Effect::Guarded || effect(inst.op) == Effect::Inert ||
         (inst.op == Op::Load && !inst.is_pinned);
}

/// The constant other than zero that `sum` adds to the counter, modulo its width.
std::optional<uint64_t> step_of(const Module& module, Id counter, const Inst& sum);

/// Runs one scalar phi of a loop that starts with a constant: the first that a question meets.
/// LoopInterpreter (loop_interpreter.h) follows any number of them, and is much slower.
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
