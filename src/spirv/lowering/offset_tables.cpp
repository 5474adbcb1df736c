#include "spirv/lowering/offset_tables.h"

#include <map>
#include <set>

#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/dynamic_indices.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

/// The values and local variables that the function's offsets are made from. Conditions and indices
/// are left out: they only choose, so they need not become constants.
std::set<uint32_t> offset_ingredients(const Module& module, const Function& function) {
  std::map<uint32_t, std::vector<Id>> stored;
  std::vector<Id> pending;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Store || inst.op == Op::CopyMemory)
      stored[root_of(module, inst.pointer()).index].push_back(inst[1]);
    if (const Id offset = forbidden_offset(inst)) pending.push_back(offset);
  }
  std::set<uint32_t> reached;
  const auto reach = [&](Id id) { pending.push_back(id); };
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    const Inst& inst = module[id];
    if (inst.is_global || !reached.insert(id.index).second) continue;
    if (inst.op == Op::Variable) {
      std::ranges::for_each(stored[id.index], reach);
    } else if (inst.op == Op::Load || is_access_chain(inst.op) ||
               inst.op == Op::VectorExtractDynamic) {
      reach(inst[0]);
    } else if (inst.op == Op::Select) {
      std::ranges::for_each(inst.args(1), reach);
    } else if (inst.op == Op::Phi || is_mergeable(inst.op)) {
      inst.for_each_id(reach);
    }
  }
  return reached;
}

bool spell_out_lane(Module& module, Id id) {
  Inst& extract = module[id];
  const Id vector = extract[0];
  const Id index = extract[1];
  const uint32_t lanes = shape_of(module, vector).lanes;
  if (lanes == 0) return false;
  const Emitter emit{module, id};
  Id chosen = emit.extract(vector, 0);
  for (uint32_t lane = 1; lane < lanes; ++lane) {
    const Id is_meant = emit(Op::IEqual, bool_type(module),
                             {index, make_splat(module, module.type_of(index), lane)});
    chosen = emit(Op::Select, extract.type, {is_meant, emit.extract(vector, lane), chosen});
  }
  rewrite(module, extract, Op::CopyObject, {chosen});
  return true;
}

}  // namespace

bool spell_out_offset_tables(Context& context, Function& function) {
  if (function.is_graph) return false;
  Module& module = context.module;
  const std::set<uint32_t> ingredients = offset_ingredients(module, function);
  std::vector<Id> lookups;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::VectorExtractDynamic && ingredients.contains(id.index))
      lookups.push_back(id);
    if (inst.op != Op::Load && inst.op != Op::Store) continue;
    // Any access with a run-time index keeps the table in memory, even one that no offset needs.
    const Id root = root_of(module, inst.pointer());
    if (is_local_variable(module[root]) && ingredients.contains(root.index)) lookups.push_back(id);
  }
  bool changed = false;
  for (Id id : lookups) {
    if (module.op(id) == Op::VectorExtractDynamic) {
      changed |= spell_out_lane(module, id);
      continue;
    }
    const auto step = find_dynamic_step(module, module[id].pointer(), [](Id) { return true; });
    changed |= step && spell_out_index(context, function, id, *step);
  }
  return changed;
}

}  // namespace whittle::spirv
