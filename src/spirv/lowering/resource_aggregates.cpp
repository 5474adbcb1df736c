#include "spirv/lowering/resource_aggregates.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/lowering/branching.h"
#include "spirv/lowering/dynamic_indices.h"

namespace whittle::spirv {
namespace {

std::optional<DynamicStep> find_resource_step(const Module& module, const ResourceTypes& types,
                                              Id pointer) {
  const Id root = root_of(module, pointer);
  if (!is_local_variable(module[root]) || !types.points_to_copy(root)) return std::nullopt;
  return find_dynamic_step(module, pointer, [&](Id type) { return types.holds_resource(type); });
}

class AggregateRewriter {
 public:
  AggregateRewriter(Context& context, const ResourceTypes& types, Function& function)
      : context_(context), module_(context.module), types_(types), function_(function) {}

  bool run() {
    std::vector<Id> ids;
    for (Id id : module_.list(function_.body)) ids.push_back(id);
    bool changed = false;
    Id label;
    for (Id id : ids) {
      if (is_marker(module_.op(id))) label = id;
      changed |= visit(id, label);
    }
    return changed;
  }

 private:
  bool is_resource_aggregate(Id type) const {
    return is_aggregate(module_, type) && types_.holds_resource(type) &&
           member_count(module_, type);
  }

  bool visit(Id id, Id label) {
    Inst& inst = module_[id];
    if (inst.op == Op::Load || inst.op == Op::Store) {
      const std::optional<DynamicStep> step = find_resource_step(module_, types_, inst.pointer());
      return step && spell_out_index(context_, function_, id, *step);
    }
    if (inst.op == Op::CopyMemory) return load_and_store(id);
    if (inst.op == Op::CompositeExtract) return load_member(id);
    if (!is_resource_aggregate(result_type(inst))) return false;
    switch (inst.op) {
      case Op::Phi: demote_phis(module_, function_, label); return true;
      case Op::Select: demote_select(id); return true;
      case Op::CopyObject: return copy_members(id);
      default: return false;
    }
  }

  void demote_select(Id id) {
    Inst& select = module_[id];
    const Id variable = create_temporary(module_, function_, select.type);
    module_.emit_before(id, Op::Store, {}, {variable, Select(select).if_false()});
    module_.emit_before(emit_empty_if(module_, id, select.condition()), Op::Store, {},
                        {variable, Select(select).if_true()});
    rewrite(module_, select, Op::Load, {variable});
  }

  /// A copy that is still there carries a decoration, which its members keep.
  bool copy_members(Id id) {
    Inst& copy = module_[id];
    const uint32_t count = member_count(module_, copy.type).value_or(0);
    if (count > UINT16_MAX || !context_.may_grow_by(2 * uint64_t{count})) return false;
    const Emitter emit{module_, id};
    IdList members;
    for (uint32_t i = 0; i < count; ++i) {
      const Id member = emit.extract(Unary(copy).operand(), i);
      members.push_back(emit(Op::CopyObject, module_.type_of(member), {member}));
      module_[members.back()].decorations = copy.decorations;
    }
    rewrite(module_, copy, Op::CompositeConstruct, members);
    copy.decorations = {};
    return true;
  }

  bool load_and_store(Id id) {
    Inst& copy = module_[id];
    const Id source = MemoryCopy(copy).source();
    const Id type = value_type(module_, source);
    if (!types_.holds_resource(type) || type != value_type(module_, copy.pointer())) return false;
    rewrite(module_, copy, Op::Store,
            {copy.pointer(), module_.emit_before(id, Op::Load, type, {source})});
    return true;
  }

  bool load_member(Id id) {
    Inst& extract = module_[id];
    const Inst& load = module_[Extract(extract).composite()];
    if (!types_.holds_handle(extract.type) || load.op != Op::Load ||
        storage_of(module_, load.pointer()) != spv::StorageClass::UniformConstant) {
      return false;
    }
    rewrite(module_, extract, Op::Load, {place_of_loaded(module_, id, id)});
    if (!extract.decorations) extract.decorations = load.decorations;
    return true;
  }

  Context& context_;
  Module& module_;
  const ResourceTypes& types_;
  Function& function_;
};

}  // namespace

bool rewrite_resource_aggregates(Context& context, const ResourceTypes& types, Function& function) {
  return AggregateRewriter(context, types, function).run();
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
