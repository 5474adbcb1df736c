#include "spirv/transforms/loops/hoist_invariants.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/speculation.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

bool is_repeatable(const Context& context, const Inst& inst) {
  const bool is_invariant = inst.op == Op::Load
                                ? is_invariant_load(context, inst)
                                : effect(inst.op) <= Effect::Guarded && !inst.is_pinned;
  // A handle is no data, and belongs in the block that uses it.
  return is_invariant && (shape(context.module, inst.type).is_data || is_access_chain(inst.op));
}

}  // namespace

void hoist_invariants(const Context& context, Function& function) {
  Module& module = context.module;
  std::vector<Id> open_loops;
  // Instructions in loops count in even numbers. What is hoisted takes the odd one before its
  // loop's, and all else has zero.
  SideTable<uint32_t> positions(module);
  uint32_t position = 0;
  bool always_runs = false;
  for (Id next = module.next(function.body); next != function.body;) {
    const Inst& inst = module[next];
    const Id id = std::exchange(next, inst.next);
    if (inst.op == Op::Loop) open_loops.push_back(id);
    if (open_loops.empty()) continue;
    positions[id] = position += 2;
    if (inst.op == Op::End && module.op(inst.link()) == Op::Loop) open_loops.pop_back();
    if (effect(inst.op) > Effect::Inert) always_runs = inst.op == Op::Loop;
    if (!is_repeatable(context, inst)) continue;

    uint32_t latest = 0;
    inst.for_each_id([&](Id operand) { latest = std::max(latest, positions.get(operand)); });
    const auto outermost = std::ranges::partition_point(
        open_loops, [&](Id loop) { return positions.get(loop) < latest; });
    if (outermost == open_loops.end()) continue;
    const bool is_harmless = speculation_cost(module, inst) < kNeverSpeculate;
    if (!is_harmless && !always_runs) continue;
    const Id loop = is_harmless ? *outermost : open_loops.back();
    module.move_before(loop, id, id);
    positions[id] = positions.get(loop) - 1;
  }
}

}  // namespace whittle::spirv
