#include "spirv/transforms/merge_arms.h"

#include "spirv/analysis/speculation.h"
#include "spirv/ir/constants.h"

namespace whittle::spirv {
namespace {

/// Gives a constant condition to an If whose two ways only end the function in the same way.
bool join_equal_exits(Module& module, Id opener) {
  const Id end = module[opener].link();
  const auto exit_of = [&](Id first) -> const Inst& {
    return module[is_exit_to(module[first], end) ? module.next(end) : first];
  };
  const Id first = module.next(opener);
  if (!is_terminator(module.op(first)) || module[module[opener].condition()].is_constant)
    return false;
  const Inst& a = exit_of(first);
  const Inst& b = exit_of(module.next(module.next(first)));
  if (!is_one_of(a.op, Op::Return, Op::ReturnValue, Op::Kill, Op::TerminateInvocation) ||
      a.op != b.op || !std::ranges::equal(a.args(), b.args())) {
    return false;
  }
  module.set(module[opener].condition(), make_bool(module, true));
  return true;
}

/// Only where all invocations take the same arm do the same ones meet in the callee afterwards.
bool sink_common_call(const Context& context, Id opener) {
  Module& module = context.module;
  const Id end = module[opener].link();
  const Id second_exit = module.prev(end);
  const Id second = module.prev(second_exit);
  if (module.op(second) != Op::FunctionCall || has_phis(module, end)) return false;
  const Id first_exit = module.prev(IfRegion(module, opener).else_marker());
  const Id first = module.prev(first_exit);
  Inst& call = module[first];
  const Inst& other = module[second];
  const auto can_be_chosen = [&](Id a, Id b) { return a == b || shape_of(module, a).is_data; };
  if (!is_exit_to(module[first_exit], end) || !is_exit_to(module[second_exit], end) ||
      call.op != Op::FunctionCall || call.callee() != other.callee() || call.decorations ||
      other.decorations || module.op(call.type) != Op::TypeVoid ||
      !std::ranges::equal(call.args(), other.args(), can_be_chosen) ||
      !is_same_for_all(module, module[opener].condition()) || !context.favours_size()) {
    return false;
  }
  for (uint32_t i = 0; i < call.count; ++i) {
    if (call[i] == other[i]) continue;
    call.operand(i) = module.insert_after(
        end, module.create(Op::Phi, module.type_of(call[i]), {call[i], other[i]}));
  }
  module.move_before(module.next(last_phi(module, end)), first, first);
  module.unlink(second);
  return true;
}

}  // namespace

bool merge_arms(const Context& context, Function& /*function*/, const Census& census) {
  bool changed = false;
  for (Id opener : census.ifs) {
    if (context.module.op(opener) != Op::If) continue;
    changed |= sink_common_call(context, opener) || (context.is_on(Transform::PruneBranches) &&
                                                     join_equal_exits(context.module, opener));
  }
  return changed;
}

}  // namespace whittle::spirv
