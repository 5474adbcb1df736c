#include "spirv/transforms/localize_handles.h"

#include "spirv/analysis/census.h"
#include "spirv/analysis/pointers.h"

// A handle's `scratch` is its block, and its `cache` its latest copy.

namespace whittle::spirv {
namespace {

bool can_repeat(const Module& module, const Inst& inst) {
  if (!is_handle(module, inst)) return false;
  if (inst.op != Op::Load) return true;
  const Id root = root_of(module, inst.pointer());
  return holds_handles(storage_class(module, module.type_of(root)));
}

}  // namespace

bool localize_handles(Module& module, Function& function) {
  bool changed = false;
  uint32_t block = 0;
  for (Id id = module.next(function.body); id != function.body; id = module.next(id)) {
    Inst& inst = module[id];
    if (is_marker(inst.op)) ++block;
    if (is_lanewise(inst.op) || effect(inst.op) == Effect::Inert) continue;
    inst.scratch = block;
    inst.cache = 0;
    const Id before = inst.prev;
    inst.for_each_id([&](Id& operand) {
      Inst& handle = module[operand];
      if (!can_repeat(module, handle) || handle.scratch == block) return;
      if (handle.cache == 0 || module[Id{handle.cache}].scratch != block) {
        const Id copy = module.insert_before(id, module.clone(operand));
        module[copy].scratch = block;
        handle.cache = copy.index;
      }
      operand = Id{handle.cache};
      changed = true;
    });
    // The copies' own operands come next.
    if (inst.prev != before) id = before;
  }
  return changed;
}

}  // namespace whittle::spirv
