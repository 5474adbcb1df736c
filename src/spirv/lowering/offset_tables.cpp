#include "spirv/lowering/offset_tables.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/dynamic_indices.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

/// Finds the values and local variables that the function's offsets are made from. Conditions and
/// indices are left out: they only choose, so they need not become constants.
void find_offset_sources(const Module& module, const Function& function, SparseSet& sources) {
  SideTable<std::vector<Id>> stored(module);
  const auto reach = [&](Id id) {
    if (!module[id].is_global) sources.insert(id);
  };
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Store || inst.op == Op::CopyMemory) {
      stored[root_of(module, inst.pointer())].push_back(
          inst.op == Op::Store ? inst.stored() : MemoryCopy(inst).source());
    }
    if (const Id offset = forbidden_offset(inst)) reach(offset);
  }
  for (uint32_t next = 0; next < sources.size(); ++next) {
    const Id id = sources.members()[next];
    const Inst& inst = module[id];
    if (inst.op == Op::Variable) {
      std::ranges::for_each(stored[id], reach);
    } else if (inst.op == Op::Load || is_access_chain(inst.op)) {
      reach(inst.pointer());
    } else if (inst.op == Op::VectorExtractDynamic) {
      reach(DynamicExtract(inst).vector());
    } else if (inst.op == Op::Select) {
      std::ranges::for_each(Select(inst).choices(), reach);
    } else if (inst.op == Op::Phi || is_mergeable(inst.op)) {
      inst.for_each_id(reach);
    }
  }
}

bool spell_out_lane(Module& module, Id id) {
  Inst& extract = module[id];
  const Id vector = DynamicExtract(extract).vector();
  const Id index = DynamicExtract(extract).index();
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
  Module& module = context.module;
  SparseSet sources(module);
  find_offset_sources(module, function, sources);
  std::vector<Id> lookups;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::VectorExtractDynamic && sources.contains(id)) lookups.push_back(id);
    if (inst.op != Op::Load && inst.op != Op::Store) continue;
    // Any access with a run-time index keeps the table in memory, even one that no offset needs.
    const Id root = root_of(module, inst.pointer());
    if (is_local_variable(module[root]) && sources.contains(root)) lookups.push_back(id);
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
