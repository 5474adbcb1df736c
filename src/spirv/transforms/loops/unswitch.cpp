#include "spirv/transforms/loops/unswitch.h"

#include "spirv/analysis/loops.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/poison.h"
#include "spirv/transforms/loops/loop_edits.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

/// Each round can double a loop.
constexpr uint32_t kMaxUnswitchingRounds = 4;

bool depends_on_others(const Inst& inst) {
  switch (effect(inst.op)) {
    case Effect::Derivative:
    case Effect::Convergent:
    case Effect::Barrier: return true;
    case Effect::Shared:
      return inst.op != Op::Store && inst.op != Op::ImageWrite && !is_atomic(inst.op);
    default: return false;
  }
}

/// A condition on which the loop can be split, or none.
Id invariant_condition(const Module& module, Id loop, const LoopMembers& members) {
  bool needs_uniformity = false;
  for (Id id : module.between(loop, module[loop].link())) {
    needs_uniformity |= depends_on_others(module[id]);
  }
  for (Id id : module.between(loop, module[loop].link())) {
    if (module.op(id) != Op::If) continue;
    const Id condition = module[id].condition();
    const Inst& value = module[condition];
    if (value.is_constant || value.op == Op::Undef || members.contains(condition)) continue;
    // A branch on poison is undefined, and the loop may never have reached this one.
    if (may_be_poison(module, condition)) continue;
    if (value.is_global || !needs_uniformity) return condition;
  }
  return {};
}

void assume(Module& module, Id loop, Id condition, bool outcome) {
  for (Id id : module.between(loop, module[loop].link())) {
    if (module.op(id) == Op::If && module[id].condition() == condition) {
      decide_branch(module, id, outcome);
    }
  }
}

void unswitch(Module& module, Id loop) {
  // Demotion may have turned the condition into a load inside the loop.
  const Id condition = invariant_condition(module, loop, LoopMembers(module, loop));
  if (!condition) return;
  const Id copy = copy_loop(module, loop);
  assume(module, copy, condition, true);
  assume(module, loop, condition, false);
  const Id branch = create_region(module, Op::If, {condition, literal(0)}, literals_from(1));
  const Id end = module[branch].link();
  module.insert_before(copy, branch);
  module.emit_before(loop, Op::Exit, end);
  module.emit_before(loop, Op::Else, branch);
  module.insert_after(module[loop].link(), end);
  module.emit_before(end, Op::Exit, end);
}

}  // namespace

bool unswitch_loops(Context& context) {
  Module& module = context.module;
  return edit_loops(context, kMaxUnswitchingRounds, [&](Id loop) -> LoopEdit {
    const LoopMembers members(module, loop);
    if (!invariant_condition(module, loop, members) || !context.may_grow_by(members.size()))
      return {};
    return [&module, loop](Function&) { unswitch(module, loop); };
  });
}

}  // namespace whittle::spirv
