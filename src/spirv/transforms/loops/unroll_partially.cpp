#include "spirv/transforms/loops/unroll_partially.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/ir/exits.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/loops/loop_edits.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxCountedTrips = 1U << 16;
constexpr uint32_t kMaxUnrollingRounds = 8;

/// Moves the continuing part to the end of the body, where a continue reaches it by leaving a
/// Scope. Returns the exit that ends the body.
Id empty_continuing_part(Module& module, Function& function, Id loop) {
  const LoopRegion region(module, loop);
  const Id old_continuing = region.continuing();
  guard_latch(module, loop);
  const Id continuing =
      module.insert_before(region.latch_id(), module.create(Op::Continuing, loop));
  const Id exit = module.emit_before(continuing, Op::Exit, continuing);
  const Id trip = enclose_body(module, loop, old_continuing);
  if (!dissolve_plain_scope(module, trip)) flag_crossing_exits(module, function, trip, loop);
  return exit;
}

void unroll(Module& module, Function& function, Id loop, const std::optional<TripCount>& trips,
            uint32_t factor) {
  const Id exit = empty_continuing_part(module, function, loop);
  const Id test = trips && module.op(trips->test) == Op::If ? trips->test : Id{};
  const Id condition = test ? module[test].condition() : Id{};
  const Id original = module.next(loop);
  for (uint32_t copy = 0; copy < factor; ++copy) {
    if (test && copy == trips->repeats % factor) {
      module[test].condition() = condition;
    } else if (test) {
      decide_branch(module, test, !trips->exits_when);
    }
    // The original serves as the last copy.
    if (copy + 1 < factor) copy_before(module, original, exit);
  }
  module.set_operands(module[loop], {literal(spv::LoopControlMask::DontUnroll)});
}

}  // namespace

bool unroll_partially(Context& context, uint32_t factor) {
  Module& module = context.module;
  return factor > 1 && edit_loops(context, kMaxUnrollingRounds, [&](Id loop) -> LoopEdit {
           const LoopRegion region(module, loop);
           if (!region.has_hint(spv::LoopControlMask::Unroll) || !region.has_latch() ||
               !context.may_grow_by(uint64_t{LoopMembers(module, loop).size()} * (factor - 1))) {
             return {};
           }
           const std::optional<TripCount> trips = find_trip_count(context, loop, kMaxCountedTrips);
           return
               [=, &module](Function& function) { unroll(module, function, loop, trips, factor); };
         });
}

}  // namespace whittle::spirv
