#include "spirv/transforms/loops/unroll_partially.h"

#include "spirv/analysis/loops.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/exits.h"
#include "spirv/ir/regions.h"
#include "spirv/pipeline.h"
#include "spirv/transforms/loops/trip_count.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxCountedTrips = 1U << 16;
constexpr uint32_t kMaxUnrollingRounds = 8;

/// Moves the continuing part to the end of the body, where a continue reaches it by leaving a
/// Scope. Returns the exit that ends the body.
Id empty_continuing_part(Module& module, Function& function, Id loop) {
  const Id end = module[loop].link();
  const Id latch = module.prev(end);
  const Id old_continuing = next_arm(module, loop);
  if (Inst& inst = module[latch]; inst.count > 0) {
    const Id leaves =
        inst.repeats_when()
            ? module.emit_before(latch, Op::LogicalNot, bool_type(module), {inst.condition()})
            : inst.condition();
    emit_guard(module, latch, leaves, end);
    inst.count = 0;
  }
  const Id continuing = module.insert_before(latch, module.create(Op::Continuing, loop));
  const Id exit = module.emit_before(continuing, Op::Exit, continuing);

  uint32_t continues = 0;
  for (Id id : module.between(loop, old_continuing)) {
    continues += module.op(id) == Op::Exit && module[id].link() == old_continuing;
  }
  const Id last = module.prev(old_continuing);
  if (continues == 1 && module.op(last) == Op::Exit && module[last].link() == old_continuing) {
    module.unlink(last, old_continuing);
    return exit;
  }
  const Id trip = module.insert_after(loop, module.create(Op::Scope, old_continuing));
  module[old_continuing].op = Op::End;
  module[old_continuing].link() = trip;
  flag_crossing_exits(module, function, trip, loop);
  return exit;
}

void unroll(Module& module, Function& function, Id loop, const std::optional<TripCount>& trips,
            uint32_t factor) {
  const Id exit = empty_continuing_part(module, function, loop);
  const Id test = trips && module.op(trips->test) == Op::If ? trips->test : Id{};
  const Id condition = test ? module[test].condition() : Id{};
  const Id mark = module.insert_after(loop, module.create(Op::Nop, {}));
  Cloner cloner(module);
  for (uint32_t copy = 0; copy < factor; ++copy) {
    if (test && copy == trips->repeats % factor) {
      module[test].condition() = condition;
    } else if (test) {
      decide_branch(module, test, !trips->exits_when);
    }
    // The original serves as the last copy.
    if (copy + 1 == factor) break;
    cloner.copy(mark, exit, mark);
    cloner.finish();
  }
  module.unlink(mark);
  module.set_operands(module[loop], {literal(spv::LoopControlMask::DontUnroll)});
}

}  // namespace

void unroll_partially(Context& context, uint32_t factor) {
  Module& module = context.module;
  for (uint32_t round = 0; round < kMaxUnrollingRounds && factor > 1; ++round) {
    bool changed = false;
    for (Function& function : module.functions) {
      std::vector<std::optional<TripCount>> trips;
      const std::vector<Id> loops = choose_loops(module, function, [&](Id loop) {
        if (!has_bit(module[loop].control(), spv::LoopControlMask::Unroll) ||
            module.op(module.prev(module[loop].link())) != Op::Latch ||
            !context.may_grow_by(LoopMembers(module, loop).size() * (factor - 1))) {
          return false;
        }
        trips.push_back(find_trip_count(context, loop, kMaxCountedTrips));
        return true;
      });
      demote_loop_values(module, function, loops);
      for (size_t i = 0; i < loops.size(); ++i)
        unroll(module, function, loops[i], trips[i], factor);
      changed |= !loops.empty();
    }
    if (!changed) return;
    run_transforms(module, context.settings, {});
  }
}

}  // namespace whittle::spirv
