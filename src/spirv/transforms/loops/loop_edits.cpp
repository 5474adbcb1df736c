#include "spirv/transforms/loops/loop_edits.h"

#include "spirv/ir/escaping_values.h"
#include "spirv/ir/views.h"
#include "spirv/pipeline.h"

namespace whittle::spirv {

std::vector<Id> choose_loops(const Module& module, const Function& function,
                             const std::function<bool(Id loop)>& is_wanted) {
  constexpr uint32_t kMaxLevels = 8;
  std::vector<Id> chosen;
  if (!can_demote_escaping_values(module, function)) return chosen;
  // For each open loop, the levels in it. One that is chosen counts as too many.
  std::vector<uint32_t> levels{0};
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Loop) levels.push_back(0);
    if (inst.op != Op::End || module.op(inst.link()) != Op::Loop) continue;
    uint32_t own = levels.back() + 1;
    levels.pop_back();
    if (own <= kMaxLevels && is_wanted(inst.link())) {
      chosen.push_back(inst.link());
      own = kMaxLevels;
    }
    levels.back() = std::max(levels.back(), own);
  }
  return chosen;
}

bool edit_loops(const Context& context, uint32_t max_rounds,
                const std::function<LoopEdit(Id loop)>& plan) {
  Module& module = context.module;
  for (uint32_t round = 0; round < max_rounds; ++round) {
    bool changed = false;
    for (Function& function : module.functions) {
      std::vector<LoopEdit> edits;
      const std::vector<Id> loops = choose_loops(module, function, [&](Id loop) {
        LoopEdit edit = plan(loop);
        if (!edit) return false;
        edits.push_back(std::move(edit));
        return true;
      });
      if (loops.empty()) continue;
      for (Id loop : loops) demote_loop_phis(module, function, loop);
      demote_escaping_values(module, function, loops, function.body, function.body);
      for (const LoopEdit& edit : edits) edit(function);
      changed = true;
    }
    if (!changed) return round > 0;
    // This promotes the temporaries again, and prunes the branches that the edits have decided.
    run_transforms(module, context.settings, {});
  }
  return true;
}

void demote_loop_phis(Module& module, Function& function, Id loop) {
  const LoopRegion region(module, loop);
  for (Id label : {loop, region.continuing(), region.end()}) demote_phis(module, function, label);
}

Id copy_before(Module& module, Id first, Id after) {
  const Id before = module.prev(first);
  Cloner cloner(module);
  cloner.copy(before, after, first);
  cloner.finish();
  return module.next(before);
}

void forget_trip_hints(Module& module, Id loop) {
  using enum spv::LoopControlMask;
  const uint32_t kept =
      LoopRegion(module, loop).control() & static_cast<uint32_t>(Unroll | DontUnroll);
  module.set_operands(module[loop], {literal(kept)});
}

}  // namespace whittle::spirv
