#include "spirv/simplify/reassociate.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/edits.h"
#include "spirv/simplify/algebra.h"

namespace whittle::spirv {
namespace {

/// Whether `id` is such an operation, with no decoration and no mix of signed and unsigned types.
bool is_plain_operation(const Module& module, Id id, Op op, Id type) {
  const Inst& inst = module[id];
  return inst.op == op && !inst.decorations && inst.type == type &&
         module.type_of(Binary(inst).left()) == type &&
         module.type_of(Binary(inst).right()) == type;
}

bool gather(const Context& context, Id id) {
  Module& module = context.module;
  Inst& outer = module[id];
  const Op inner_op = module.op(Binary(outer).left());
  const auto is_plain = [&](Id inner) {
    return is_plain_operation(module, inner, inner_op, outer.type);
  };
  if (outer.decorations || !has_gatherable_operands(module, outer) ||
      !std::ranges::all_of(outer.args(), is_plain))
    return false;
  const Binary a(module[Binary(outer).left()]);
  const Binary b(module[Binary(outer).right()]);
  const auto regroup = [&](Id x, Id y, Id common) {
    const Id joined = module.emit_before(id, outer.op, outer.type, {x, y});
    rewrite(module, outer, inner_op, {joined, common});
    return true;
  };
  if (inner_op == outer.op) {
    const Id constant = existing_result(context, outer.op, outer.type, {a.right(), b.right()});
    return constant && module[constant].is_constant && regroup(a.left(), b.left(), constant);
  }
  for (const auto& [x, factor] : {std::pair(a.left(), a.right()), std::pair(a.right(), a.left())}) {
    if (b.right() == factor) return regroup(x, b.left(), factor);
    if (b.left() == factor) return regroup(x, b.right(), factor);
  }
  return false;
}

/// (x + 1) * k   =>   x * k + k
Id reuse_product(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  for (uint32_t side = 0; side < 2; ++side) {
    const Id factor = inst[1 - side];
    if (!is_plain_operation(module, inst[side], Op::IAdd, inst.type) ||
        module.type_of(factor) != inst.type)
      continue;
    const Binary sum(module[inst[side]]);
    if (splat_value(module, sum.right()) != 1) continue;
    std::array<Id, 2> pair{sum.left(), factor};
    const Id known = builder.values.find_available(
        {.op = Op::IMul, .count = 2, .operands = pair.data(), .type = inst.type});
    if (known) return builder.emit(Op::IAdd, inst.type, {known, factor});
  }
  return {};
}

}  // namespace

Id reuse_partial_result(Builder& builder, Inst& inst) {
  Module& module = builder.module;
  if (inst.decorations) return {};
  for (uint32_t side = 0; side < 2; ++side) {
    const Id inner = inst[side];
    const Id c = inst[1 - side];
    // An operation from another block probably has other uses, and would stay.
    if (!is_plain_operation(module, inner, inst.op, inst.type) || module.type_of(c) != inst.type ||
        builder.values.block_of(inner) != builder.values.block()) {
      continue;
    }
    for (uint32_t kept = 0; kept < 2; ++kept) {
      std::array<Id, 2> pair{module[inner][1 - kept], c};
      const Id known = builder.values.find_available(
          {.op = inst.op, .count = 2, .operands = pair.data(), .type = inst.type});
      // The older of the two serves, so that another walk does not turn this back.
      if (!known || known.index >= inner.index) continue;
      const Id a = module[inner][kept];
      module.set_operands(inst, {known, a});
      return {};
    }
  }
  return inst.op == Op::IMul ? reuse_product(builder, inst) : Id{};
}

bool gather_operands(Context& context, Function& /*function*/, const Census& census) {
  const Module& module = context.module;
  bool changed = false;
  for (Id id : census.gatherable) {
    const auto is_only_here = [&](Id operand) { return module[operand].is_used_once; };
    if (std::ranges::all_of(module[id].args(), is_only_here)) changed |= gather(context, id);
  }
  return changed;
}

}  // namespace whittle::spirv
