#include "spirv/binary/workarounds.h"

#include "spirv/ir/regions.h"

namespace whittle::spirv {

void drop_unreachable_cases(Module& module, Id cases) {
  Inst& opener = module[cases];
  uint32_t arms = 0;
  for (Id arm = opener.next; arm != opener.link(); arm = next_arm(module, arm)) {
    const Inst& label = module[arm];
    const Inst& before = module[label.prev];
    const bool is_fallen_into = before.op == Op::Exit && before.link() == arm;
    if (label.is_default || is_fallen_into || module.op(label.next) != Op::Unreachable) {
      ++arms;
    } else {
      module.unlink(arm, label.next);
    }
  }
  if (arms > 1 || has_phis(module, opener.next)) return;
  module.unlink(opener.next);
  opener.op = Op::Scope;
  opener.count = 0;
}

void give_scopes_a_case(Module& module, std::span<const Id> openers) {
  for (size_t i = openers.size(); module.op(openers[--i]) != Op::Loop;) {
    Inst& opener = module[openers[i]];
    if (opener.op != Op::Scope) continue;
    if (opener.count > 0) return;
    opener.literals = literals_from(0);
    module.set_operands(opener, {literal(0)});
  }
}

void EscapedOperands::close_region(Id end) {
  const uint32_t start = positions_[module_[end].link()];
  while (!closed_.empty() && closed_.back().start > start) closed_.pop_back();
  closed_.push_back({start, positions_[end]});
}

void EscapedOperands::copy_for(Id atomic) {
  for (Id& operand : module_[atomic].args(1)) {
    const uint32_t position = positions_[operand];
    const Extent* region = std::ranges::upper_bound(closed_, position, {}, &Extent::end);
    if (region == closed_.end() || position < region->start) continue;
    operand = module_.emit_before(atomic, Op::CopyObject, module_.type_of(operand), {operand});
  }
}

}  // namespace whittle::spirv
