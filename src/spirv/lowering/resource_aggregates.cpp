#include "spirv/lowering/resource_aggregates.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/branching.h"

namespace whittle::spirv {
namespace {

std::optional<DynamicStep> find_resource_step(const Module& module, const ResourceTypes& types,
                                              Id pointer) {
  const Id root = root_of(module, pointer);
  if (!is_local_variable(module[root]) || !types.points_to_copy(root)) return std::nullopt;
  return find_dynamic_step(module, pointer, [&](Id type) { return types.holds_resource(type); });
}

void demote_select(Module& module, Function& function, Id id) {
  Inst& select = module[id];
  const Id variable = create_temporary(module, function, select.type);
  module.emit_before(id, Op::Store, {}, {variable, Select(select).if_false()});
  module.emit_before(emit_empty_if(module, id, select.condition()), Op::Store, {},
                     {variable, Select(select).if_true()});
  rewrite(module, select, Op::Load, {variable});
}

/// A copy that is still there carries a decoration, which its members keep.
bool copy_members(Context& context, Id id) {
  Module& module = context.module;
  Inst& copy = module[id];
  const uint32_t count = member_count(module, copy.type).value_or(0);
  if (count > UINT16_MAX || !context.may_grow_by(2 * uint64_t{count})) return false;
  const Emitter emit{module, id};
  IdList members;
  for (uint32_t i = 0; i < count; ++i) {
    const Id member = emit.extract(Unary(copy).operand(), i);
    members.push_back(emit(Op::CopyObject, module.type_of(member), {member}));
    module[members.back()].decorations = copy.decorations;
  }
  rewrite(module, copy, Op::CompositeConstruct, members);
  copy.decorations = {};
  return true;
}

bool load_and_store(Module& module, const ResourceTypes& types, Id id) {
  Inst& copy = module[id];
  const Id source = MemoryCopy(copy).source();
  const Id type = value_type(module, source);
  if (!types.holds_resource(type) || type != value_type(module, copy.pointer())) return false;
  rewrite(module, copy, Op::Store,
          {copy.pointer(), module.emit_before(id, Op::Load, type, {source})});
  return true;
}

bool load_member(Module& module, const ResourceTypes& types, Id id) {
  Inst& extract = module[id];
  const Inst& load = module[Extract(extract).composite()];
  if (!types.holds_handle(extract.type) || load.op != Op::Load ||
      storage_of(module, load.pointer()) != spv::StorageClass::UniformConstant) {
    return false;
  }
  rewrite(module, extract, Op::Load, {place_of_loaded(module, id, id)});
  if (!extract.decorations) extract.decorations = load.decorations;
  return true;
}

}  // namespace

bool rewrite_resource_aggregates(Context& context, const ResourceTypes& types, Function& function) {
  Module& module = context.module;
  std::vector<Id> ids;
  for (Id id : module.list(function.body)) ids.push_back(id);
  bool changed = false;
  Id label;
  for (Id id : ids) {
    const Op op = module.op(id);
    if (is_marker(op)) label = id;
    const Id type = result_type(module[id]);
    const bool has_resource_members =
        is_aggregate(module, type) && types.holds_resource(type) && member_count(module, type);
    if (MemoryAccess::matches(op)) {
      const auto step = find_resource_step(module, types, module[id].pointer());
      changed |= step && spell_out_index(context, function, id, *step);
    } else if (op == Op::CopyMemory) {
      changed |= load_and_store(module, types, id);
    } else if (op == Op::CompositeExtract) {
      changed |= load_member(module, types, id);
    } else if (op == Op::CopyObject && has_resource_members) {
      changed |= copy_members(context, id);
    } else if (is_one_of(op, Op::Phi, Op::Select) && has_resource_members) {
      op == Op::Phi ? demote_phis(module, function, label) : demote_select(module, function, id);
      changed = true;
    }
  }
  return changed;
}

Id dynamic_resource_index(const Module& module, const ResourceTypes& types, Id pointer) {
  const std::optional<DynamicStep> step = find_resource_step(module, types, pointer);
  return step ? path_of(module, pointer)[step->position] : Id{};
}

Id place_of_loaded(Module& module, Id position, Id value) {
  const Id type = module.type_of(value);
  IdList indices;
  while (module.op(value) == Op::CompositeExtract) {
    const Extract extract(module[value]);
    for (size_t i = extract.path().size(); i-- > 0;) {
      indices.insert(indices.begin(), make_uint(module, extract.path()[i].index));
    }
    value = extract.composite();
  }
  if (module.op(value) != Op::Load) return {};
  const Id pointer = module[value].pointer();
  return indices.empty() ? pointer : Emitter{module, position}.chain(pointer, indices, type);
}

}  // namespace whittle::spirv
