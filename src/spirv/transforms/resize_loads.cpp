#include "spirv/transforms/resize_loads.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"

// A load's or chain's `cache` counts its uses. A load's `scratch` heads the list of the extracts
// among them.

namespace whittle::spirv {
namespace {

/// From this many members on, loading the whole is a burden even where it saves instructions.
constexpr uint32_t kManyMembers = 16;

bool is_large(const Module& module, Id type, uint32_t levels = 2) {
  if (!is_aggregate(module, type)) return false;
  if (member_count(module, type).value_or(kManyMembers) >= kManyMembers) return true;
  const uint32_t distinct = module.op(type) == Op::TypeStruct ? module[type].count : 1;
  for (uint32_t i = 0; i < distinct && levels > 0; ++i) {
    if (is_large(module, member_type(module, type, i), levels - 1)) return true;
  }
  return false;
}

bool should_narrow(const Module& module, const Inst& load) {
  const Inst& pointer = module[load.pointer()];
  if (load.is_pinned || load.count > 1 || module.op(pointer.type) != Op::TypePointer ||
      (pointer.op != Op::Variable && has_trait(module, pointer, kOpaqueMeaning)) ||
      (has_trait(module, pointer, kNonUniform) && !is_access_chain(pointer.op)) ||
      (!is_aggregate(module, load.type) && module.op(load.type) != Op::TypeMatrix &&
       !shape(module, load.type).is_vector())) {
    return false;
  }
  uint32_t extracts = 0;
  for (Id id{load.scratch}; id; id = Id{module[id].scratch}) ++extracts;
  if (extracts == 0 || extracts != load.cache) return false;
  if (extracts == 1 && is_access_chain(pointer.op) && pointer.cache == 1) return true;
  return is_large(module, load.type) &&
         (module.op(load.type) == Op::TypeStruct ||
          2 * extracts <= member_count(module, load.type).value_or(~0U));
}

void narrow(Module& module, Id id) {
  const Inst& load = module[id];
  const Inst& pointer = module[load.pointer()];
  for (Id user{load.scratch}; user; user = Id{module[user].scratch}) {
    Inst& extract = module[user];
    IdList operands{load.pointer()};
    for (Id index : extract.args(1)) operands.push_back(make_uint(module, index.index));
    const Id type = pointer_type(module, storage_class(module, pointer.type), extract.type);
    const Id chain = module.emit_before(id, Op::AccessChain, type, operands);
    combine_chains(module, module[chain]);
    extract.op = Op::Load;
    extract.literals = 0;
    module.set_operands(extract, {chain});
    module.move_before(id, user, user);
  }
}

}  // namespace

bool narrow_loads(const Context& context, Function& function) {
  Module& module = context.module;
  IdList loads;
  // A use around a back edge goes uncounted, which at worst leaves the wide load beside the others.
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (inst.op == Op::Load || is_access_chain(inst.op)) inst.cache = inst.scratch = 0;
    if (inst.op == Op::Load && shape(module, inst.type).lanes != 1) loads.push_back(id);
    if (inst.op == Op::DebugInst) continue;
    inst.for_each_id([&](Id operand) {
      Inst& used = module[operand];
      if (used.op == Op::Load || is_access_chain(used.op)) ++used.cache;
      if (used.op == Op::Load && inst.op == Op::CompositeExtract)
        inst.scratch = std::exchange(used.scratch, id.index);
    });
  }
  bool changed = false;
  for (Id id : loads) {
    if (!should_narrow(module, module[id])) continue;
    narrow(module, id);
    changed = true;
  }
  return changed;
}

}  // namespace whittle::spirv
