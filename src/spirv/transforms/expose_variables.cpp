#include "spirv/transforms/expose_variables.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/type_check.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

bool drop_zero_element(Module& module, Inst& inst) {
  if (!Chain::matches(inst.op)) return false;
  const Chain chain(inst);
  if (!chain.has_element() || integer_value(module, chain.element()) != 0 ||
      !is_local_variable(module[root_of(module, chain.base())])) {
    return false;
  }
  IdList operands{chain.base()};
  operands.insert(operands.end(), chain.indices().begin(), chain.indices().end());
  const Inst plain{.op = chain.is_in_bounds() ? Op::InBoundsAccessChain : Op::AccessChain,
                   .count = static_cast<uint16_t>(operands.size()),
                   .operands = operands.data(),
                   .type = inst.type};
  // The reader checks the types of plain chains only, and transforms rely on that.
  if (type_fault(module, plain, nullptr, /*relaxed=*/false) != nullptr) return false;
  inst.op = plain.op;
  module.set_operands(inst, operands);
  return true;
}

bool is_lifetime_marker(Op op) { return op == Op::LifetimeStart || op == Op::LifetimeStop; }

/// A marker may name its variable through a cast to a pointer to bytes.
Id uncast(const Module& module, Id pointer) {
  return module.op(pointer) == Op::Bitcast ? Unary(module[pointer]).operand() : pointer;
}

/// Whether the variable could still be promoted with this use of a pointer into it.
bool allows_promotion(const Module& module, const Inst& user, const Id& pointer) {
  if (is_lifetime_marker(user.op)) return is_local_variable(module[uncast(module, pointer)]);
  if (module.op(pointer) == Op::Bitcast) return false;
  if (user.op == Op::Bitcast) return is_local_variable(module[pointer]);
  if (is_access_chain(user.op)) {
    return leads_within(module, value_type(module, pointer), user.indices());
  }
  return user.op == Op::DebugInst ||
         (MemoryAccess::matches(user.op) && !user.is_pinned && &pointer == &user.pointer());
}

bool remove_lifetime_markers(Module& module, const Function& function) {
  SparseSet in_memory(module);
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    inst.for_each_id([&](const Id& operand) {
      const Id root = root_of(module, uncast(module, operand));
      if (is_local_variable(module[root]) && !allows_promotion(module, inst, operand)) {
        in_memory.insert(root);
      }
    });
  }
  bool changed = false;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (!is_lifetime_marker(inst.op) && inst.op != Op::Bitcast) continue;
    const Id variable = uncast(module, inst.op == Op::Bitcast ? id : inst.pointer());
    if (!is_local_variable(module[variable]) || in_memory.contains(variable)) continue;
    module.unlink(id);
    changed = true;
  }
  return changed;
}

}  // namespace

bool expose_variables(const Context& context, const Function& function) {
  Module& module = context.module;
  if (!module.is_kernel) return false;
  bool changed = false;
  bool has_markers = false;
  for (Id id : module.list(function.body)) {
    changed |= drop_zero_element(module, module[id]);
    has_markers |= is_lifetime_marker(module.op(id));
  }
  return (has_markers && remove_lifetime_markers(module, function)) || changed;
}

}  // namespace whittle::spirv
