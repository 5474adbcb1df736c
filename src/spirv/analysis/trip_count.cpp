#include "spirv/analysis/trip_count.h"

#include "spirv/analysis/loop_counters.h"
#include "spirv/analysis/loop_interpreter.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// Whether a continue of `loop` may stand between two markers. A long stretch is assumed to hold
/// one.
bool may_continue(const Module& module, Id before, Id after, Id loop) {
  constexpr uint32_t kMaxSearched = 200;
  uint32_t searched = 0;
  for (Id id : module.between(before, after)) {
    const Inst& inst = module[id];
    const bool continues = inst.op == Op::Exit && module.op(inst.link()) == Op::Continuing &&
                           module[inst.link()].link() == loop;
    if (continues || ++searched > kMaxSearched) return true;
  }
  return false;
}

/// The outcome on which an If that stands directly in the body of `loop` is certain to leave it.
std::optional<bool> breaks_when(const Module& module, Id opener, Id loop) {
  if (module.op(opener) != Op::If) return std::nullopt;
  const auto breaks = [&](Id before, Id after) {
    // In a kernel the exit may also lead to a label outside the loop.
    const Inst& last = module[module.prev(after)];
    return last.op == Op::Exit && !is_exit_to(last, module[opener].link()) &&
           !may_continue(module, before, after, loop);
  };
  const Id else_marker = next_arm(module, opener);
  if (breaks(else_marker, module[opener].link())) return false;
  return breaks(opener, else_marker) ? std::optional(true) : std::nullopt;
}

/// Tries the tests of a loop that has a Latch.
std::optional<TripCount> count_trips(const Module& module, Id loop, uint32_t limit,
                                     auto simulation) {
  std::optional<TripCount> least;
  // A test counts only if every trip that goes on has passed it.
  for (Id id = module.next(loop); !is_terminator(module.op(id)); id = module.next(id)) {
    if (!is_opener(module.op(id))) continue;
    if (const std::optional<bool> exits_when = breaks_when(module, id, loop)) {
      const auto repeats = simulation.repeats_until(module[id].condition(), *exits_when, limit);
      if (repeats && (!least || *repeats < least->repeats)) {
        least = TripCount{*repeats, id, *exits_when};
      }
    }
    if (may_continue(module, id, module[id].link(), loop)) break;
    id = module[id].link();
  }
  const LoopRegion region(module, loop);
  if (least || !region.latch().is_conditional()) return least;
  const bool exits_when = !region.latch().repeats_when();
  const auto repeats = simulation.repeats_until(region.latch().condition(), exits_when, limit);
  return repeats ? std::optional(TripCount{*repeats, region.latch_id(), exits_when}) : std::nullopt;
}

}  // namespace

std::optional<TripCount> find_trip_count(const Context& context, Id loop, uint32_t limit) {
  const Module& module = context.module;
  if (!LoopRegion(module, loop).has_latch()) return TripCount{0};
  std::optional<TripCount> trips =
      count_trips(module, loop, limit, CounterSimulation(context, loop));
  // Every loop is asked whether it runs just once, and the interpreter is too slow for that.
  if (trips || context.goal != Goal::Legalize || limit <= 1) return trips;
  trips = count_trips(module, loop, limit, LoopInterpreter(context, loop));
  if (trips) trips->passes_until_then = false;
  return trips;
}

}  // namespace whittle::spirv
