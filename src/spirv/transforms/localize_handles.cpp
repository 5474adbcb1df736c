#include "spirv/transforms/localize_handles.h"

#include "spirv/analysis/census.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

bool can_repeat(const Module& module, const Inst& inst) {
  if (!is_handle(module, inst)) return false;
  if (inst.op != Op::Load) return true;
  const Id root = root_of(module, inst.pointer());
  return holds_handles(storage_class(module, module.type_of(root)));
}

/// Where a handle is made, and its latest copy. Blocks are numbered in list order.
struct HandlePlace {
  uint32_t block = 0;
  Id copy;
  uint32_t copy_block = 0;
};

}  // namespace

bool localize_handles(Module& module, Function& function) {
  SideTable<HandlePlace> places(module);
  bool changed = false;
  uint32_t block = 0;
  for (Id id = module.next(function.body); id != function.body; id = module.next(id)) {
    Inst& inst = module[id];
    if (is_marker(inst.op)) ++block;
    if (is_lanewise(inst.op) || effect(inst.op) == Effect::Inert) continue;
    if (can_repeat(module, inst)) places[id] = {block};
    if (places.empty()) continue;
    const Id before = inst.prev;
    inst.for_each_id([&](Id& operand) {
      HandlePlace* place = places.find(operand);
      if (place == nullptr || place->block == block) return;
      if (!place->copy || place->copy_block != block) {
        place->copy = module.insert_before(id, module.clone(operand));
        place->copy_block = block;
      }
      operand = place->copy;
      changed = true;
    });
    // The copies' own operands come next.
    if (inst.prev != before) id = before;
  }
  return changed;
}

}  // namespace whittle::spirv
