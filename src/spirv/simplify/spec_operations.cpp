#include "spirv/simplify/spec_operations.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/simplify/algebra.h"

namespace whittle::spirv {
namespace {

Id fold_extract(Module& module, Id composite, std::span<const Id> indices) {
  for (Id index : indices) {
    if (index.index >= member_count(module, module.type_of(composite)).value_or(0)) return {};
    composite = constant_member(module, composite, index.index);
    if (!composite) return {};
  }
  return composite;
}

Id fold_insert(Module& module, Id object, Id composite, std::span<const Id> indices) {
  constexpr uint32_t kMaxMembers = 4096;
  for (size_t depth = indices.size(); depth-- > 0;) {
    const Id outer = fold_extract(module, composite, indices.first(depth));
    const uint32_t count = outer ? member_count(module, module.type_of(outer)).value_or(0) : 0;
    if (indices[depth].index >= count || count > kMaxMembers) return {};
    IdList members;
    for (uint32_t i = 0; i < count; ++i) {
      members.push_back(i == indices[depth].index ? object : constant_member(module, outer, i));
      if (!members.back()) return {};
    }
    object = module.intern(Op::ConstantComposite, module.type_of(outer), members);
  }
  return object;
}

Id fold_shuffle(Module& module, const Inst& inst) {
  const Shuffle shuffle(inst);
  const uint32_t first_lanes = shape_of(module, shuffle.first()).lanes;
  IdList lanes;
  for (Id lane : shuffle.components()) {
    const bool is_first = lane.index < first_lanes;
    lanes.push_back(fold_extract(module, is_first ? shuffle.first() : shuffle.second(),
                                 Operands{literal(lane.index - (is_first ? 0 : first_lanes))}));
    if (!lanes.back()) return {};
  }
  return module.intern(Op::ConstantComposite, inst.type, lanes);
}

/// The reader does not check the operands of a specialization operation against its opcode.
bool has_fitting_operands(const Module& module, const Inst& inst) {
  const uint32_t lanes = shape(module, inst.type).lanes;
  return lanes > 0 && inst.count == std::string_view(operand_layout(inst.op)).size() &&
         std::ranges::all_of(inst.args(),
                             [&](Id operand) { return shape_of(module, operand).lanes == lanes; });
}

}  // namespace

Id fold_spec_operation(const Context& context, const Inst& constant) {
  Module& module = context.module;
  const SpecOperation operation(constant);
  IdList operands(operation.operands());
  const Inst inst{.op = operation.opcode(),
                  .count = static_cast<uint16_t>(operands.size()),
                  .operands = operands.data(),
                  .type = constant.type};
  bool is_known = true;
  constant.for_each_id([&](Id operand) { is_known &= module[operand].is_constant; });
  if (inst.op == Op::Select && inst.count == 3) {
    const Select select(inst);
    if (const auto choice = splat_value(module, select.condition())) {
      return *choice ? select.if_true() : select.if_false();
    }
  }
  if (inst.count == 0 || shape(module, inst.type).is_storage_only) return {};
  switch (inst.op) {
    case Op::CompositeExtract: {
      const Id part = fold_extract(module, Extract(inst).composite(), Extract(inst).path());
      return part && module[part].is_constant ? part : Id{};
    }
    case Op::CompositeInsert:
      if (!is_known) return {};
      return fold_insert(module, Insert(inst).object(), Insert(inst).composite(),
                         Insert(inst).path());
    case Op::VectorShuffle: return is_known ? fold_shuffle(module, inst) : Id{};
    default:
      if (!has_fitting_operands(module, inst)) return {};
      return existing_result(context, inst.op, inst.type, operands);
  }
}

void simplify_spec_operations(const Context& context) {
  Module& module = context.module;
  if (!module.has_spec_operations || (module.traits_seen & kNamesIds) != 0) return;
  IdList operations;
  for (Id id : module.list(Section::Globals)) {
    if (module.op(id) == Op::SpecConstantOp) operations.push_back(id);
  }
  // Replacing takes a pass over all code. A mere `x * 1` is not worth that, as a driver folds it.
  const auto decides_something = [&](Id id) {
    const Id value = fold_spec_operation(context, module[id]);
    return value && (module[value].is_constant || shape_of(module, value).scalar == Scalar::Bool ||
                     context.goal == Goal::Size);
  };
  if (std::ranges::none_of(operations, decides_something)) return;

  SparseSet named(module);
  const auto note_names = [&](const Inst& inst) {
    inst.for_each_id([&](Id operand) {
      if (module.op(operand) == Op::SpecConstantOp) named.insert(operand);
    });
  };
  for (Id id : module.between(operations[0], module.section(Section::Globals))) {
    if (module.op(id) != Op::SpecConstantOp) note_names(module[id]);
  }
  for (Section section : {Section::ExecutionModes, Section::Trailer}) {
    for (Id id : module.list(section)) note_names(module[id]);
  }

  const uint64_t edits = module.edit_count();
  // These come before all operations that are still to do, so a use of one needs no reordering.
  SparseSet passed(module);
  bool may_be_out_of_order = false;
  for (Id id : operations) {
    Inst& inst = module[id];
    module.resolve_operands(inst);
    const bool must_stay = inst.decorations || named.contains(id);
    Id value = must_stay ? Id{} : fold_spec_operation(context, inst);
    if (!value || module.type_of(value) != inst.type)
      value = inst.decorations ? id : module.intern_existing(id);
    if (value == id || must_stay) {
      passed.insert(id);
      continue;
    }
    may_be_out_of_order |=
        !passed.contains(value) && !inst.any_id([&](Id operand) { return operand == value; });
    module.replace(id, value);
  }
  if (module.edit_count() == edits) return;
  for (const Function& function : module.functions) {
    for (Id list : {function.variables, function.body}) module.resolve_list(list);
  }
  if (may_be_out_of_order) order_globals(module);
}

}  // namespace whittle::spirv
