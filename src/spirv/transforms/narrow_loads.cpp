#include "spirv/transforms/narrow_loads.h"

#include <set>
#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {

bool is_only_extracted_from(const Module& module, const Users& users, Id load) {
  const Inst& inst = module[load];
  const auto is_extract = [&](Id id) {
    return module.op(id) == Op::CompositeExtract && module[id].count > 1;
  };
  return inst.op == Op::Load && inst.count == 1 && !inst.is_pinned &&
         value_type(module, inst.pointer()) && !users.of(load).empty() &&
         std::ranges::all_of(users.of(load), is_extract);
}

void load_parts(Module& module, const Users& users, Id load) {
  const Id pointer = module[load].pointer();
  for (Id id : users.of(load)) {
    Inst& extract = module[id];
    IdList operands{pointer};
    for (Id index : extract.args(1)) operands.push_back(make_uint(module, index.index));
    const Id type = pointer_type(module, storage_of(module, pointer), extract.type);
    const Id chain = module.emit_before(load, Op::AccessChain, type, operands);
    if (has_trait(module, module[pointer], kNonUniform)) {
      decorate(module, chain, spv::Decoration::NonUniform);
    }
    rewrite(module, extract, Op::Load, {chain});
    module.move_before(load, id, id);
  }
  erase(module, load);
}

void reduce_load_sizes(const Context& context, double share) {
  Module& module = context.module;
  pin_volatile_accesses(context);
  using enum spv::StorageClass;
  const Users users(module);
  for_each_in_bodies(module, [&](Id id, const Inst& load) {
    if (!is_only_extracted_from(module, users, id) || !is_aggregate(module, load.type)) return;
    const spv::StorageClass storage = storage_of(module, load.pointer());
    if (storage != Uniform && storage != UniformConstant && storage != Input) return;
    std::set<uint32_t> used;
    for (Id extract : users.of(id)) used.insert(module[extract].word(1));
    const double members = member_count(module, load.type).value_or(UINT32_MAX);
    if (share >= 1 || used.size() < share * members) load_parts(module, users, id);
  });
  finish_edits(module);
}

}  // namespace whittle::spirv
