#include "spirv/transforms/narrow_loads.h"

#include <set>

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/chains.h"

namespace whittle::spirv {
namespace {

/// From this many members on, loading the whole is a burden even where it saves instructions.
constexpr uint32_t kManyMembers = 16;

bool is_plain_load(const Module& module, const Inst& inst) {
  return inst.op == Op::Load && !inst.is_pinned && !MemoryAccess(inst).has_memory_operands() &&
         value_type(module, inst.pointer());
}

/// Whether it extracts a part that may be loaded alone. A member of a packed struct lacks the
/// alignment that such a load would assume.
bool extracts_part(const Module& module, const Inst& inst) {
  if (inst.op != Op::CompositeExtract || Extract(inst).depth() == 0) return false;
  if (!module.is_kernel) return true;
  Id type = module.type_of(Extract(inst).composite());
  for (Id index : Extract(inst).path()) {
    if (has_decoration(module, type, spv::Decoration::CPacked)) return false;
    type = member_type(module, type, index.index);
  }
  return true;
}

/// Turns the extract into a load before the wide one. Returns the chain that leads to the part.
Id load_part(Module& module, Id load, Id extract) {
  Inst& part = module[extract];
  IdList indices;
  for (Id index : Extract(part).path()) indices.push_back(make_uint(module, index.index));
  const Id chain = Emitter{module, load}.chain(module[load].pointer(), indices, part.type);
  rewrite(module, part, Op::Load, {chain});
  module.move_before(load, extract, extract);
  return chain;
}

/// A load whose only users are extracts.
struct WideLoad {
  Id id;
  IdList extracts;  ///< From last to first.
  bool is_only_user_of_pointer;
};

/// Calls `narrow(WideLoad&)` for those among the plain loads that `filter(const Inst&)` accepts,
/// and returns whether any call did. Uses are counted only once there is such a load.
bool narrow_each(const Module& module, const Function& function, const auto& filter,
                 const auto& narrow) {
  struct Uses {
    uint32_t count = 0;
    Id extract;  ///< For a load, its last extract. For an extract, the one before it.
  };
  SideTable<Uses> uses(module);
  for (Id id : module.list(function.body)) {
    if (!extracts_part(module, module[id])) continue;
    const Id load = Extract(module[id]).composite();
    if (module.op(load) != Op::Load) continue;
    if (const Id previous = uses.get(load).extract) {
      uses[load].extract = id;
      uses[id].extract = previous;
    } else if (is_plain_load(module, module[load]) && filter(module[load])) {
      uses[load].extract = id;
      uses[module[load].pointer()].count = 0;
    }
  }
  if (uses.empty()) return false;

  IdList loads;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::DebugInst) continue;
    if (inst.op == Op::Load && uses.get(id).extract) loads.push_back(id);
    inst.for_each_id([&](Id operand) {
      if (Uses* found = uses.find(operand)) ++found->count;
    });
  }
  bool changed = false;
  for (Id id : loads) {
    WideLoad load{id, {}, uses.get(module[id].pointer()).count == 1};
    for (Id at = uses.get(id).extract; at; at = uses.get(at).extract) load.extracts.push_back(at);
    if (load.extracts.size() == uses.get(id).count) changed |= narrow(load);
  }
  return changed;
}

bool is_large(const Module& module, Id type, uint32_t levels = 2) {
  if (!is_aggregate(module, type)) return false;
  if (member_count(module, type).value_or(kManyMembers) >= kManyMembers) return true;
  const uint32_t distinct = module.op(type) == Op::TypeStruct ? module[type].count : 1;
  for (uint32_t i = 0; i < distinct && levels > 0; ++i) {
    if (is_large(module, member_type(module, type, i), levels - 1)) return true;
  }
  return false;
}

bool may_be_worth_narrowing(const Module& module, const Inst& load) {
  const Inst& pointer = module[load.pointer()];
  if (pointer.op != Op::Variable && has_trait(module, pointer, kOpaqueMeaning)) return false;
  // A chain passes NonUniform on when it is joined with the new one, and nothing else does.
  if (!is_access_chain(pointer.op)) {
    return !has_trait(module, pointer, kNonUniform) && is_large(module, load.type);
  }
  return shape(module, load.type).is_vector() || module.op(load.type) == Op::TypeMatrix ||
         is_aggregate(module, load.type);
}

bool is_worth_narrowing(const Module& module, const WideLoad& load) {
  const Id type = module.type_of(load.id);
  // The new chain then takes the place of the old one, and the extract goes.
  if (load.extracts.size() == 1 && load.is_only_user_of_pointer &&
      is_access_chain(module.op(module[load.id].pointer()))) {
    return true;
  }
  return is_large(module, type) &&
         (module.op(type) == Op::TypeStruct ||
          2 * load.extracts.size() <= member_count(module, type).value_or(~0U));
}

}  // namespace

bool narrow_loads(const Context& context, Function& function) {
  Module& module = context.module;
  const auto filter = [&](const Inst& load) { return may_be_worth_narrowing(module, load); };
  return narrow_each(module, function, filter, [&](const WideLoad& load) {
    if (!is_worth_narrowing(module, load)) return false;
    for (Id id : load.extracts) combine_chains(module, module[load_part(module, load.id, id)]);
    return true;
  });
}

void reduce_load_sizes(const Context& context, Function& function, double share) {
  Module& module = context.module;
  const auto filter = [&](const Inst& load) {
    using enum spv::StorageClass;
    const spv::StorageClass storage = storage_of(module, load.pointer());
    return is_aggregate(module, load.type) &&
           (storage == Uniform || storage == UniformConstant || storage == Input);
  };
  const bool changed = narrow_each(module, function, filter, [&](WideLoad& load) {
    std::set<uint32_t> used;
    for (Id id : load.extracts) used.insert(Extract(module[id]).first_index());
    const double members = member_count(module, module.type_of(load.id)).value_or(UINT32_MAX);
    if (share < 1 && used.size() >= share * members) return false;
    std::ranges::reverse(load.extracts);
    load_parts(module, load.id, Operands(load.extracts));
    return true;
  });
  if (!changed || !context.has_debug_info) return;
  const auto is_erased = [&](Id id) { return module.op(id) == Op::Nop; };
  for (Id id : module.list(function.body)) {
    if (module[id].any_id(is_erased)) module.unlink(id);
  }
}

bool is_only_extracted_from(const Module& module, const Users& users, Id load) {
  return is_plain_load(module, module[load]) && !users.of(load).empty() &&
         std::ranges::all_of(users.of(load),
                             [&](Id id) { return extracts_part(module, module[id]); });
}

void load_parts(Module& module, Id load, std::span<const Id> extracts) {
  const bool is_non_uniform = has_trait(module, module[module[load].pointer()], kNonUniform);
  for (Id extract : extracts) {
    const Id chain = load_part(module, load, extract);
    if (is_non_uniform) decorate(module, chain, spv::Decoration::NonUniform);
  }
  erase(module, load);
}

}  // namespace whittle::spirv
