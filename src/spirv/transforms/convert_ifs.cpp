#include "spirv/transforms/convert_ifs.h"

#include "spirv/analysis/speculation.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/types.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

// In the units of speculation_cost; a select counts as one.
constexpr uint32_t kBudget = 12;
constexpr uint32_t kFlattenBudget = 200;
/// Instructions that cost nothing still have to be looked at, once for each enclosing if.
constexpr uint32_t kMaxInstructions = 100;

/// Without the branch, the candidates of each select are alive together.
/// A limit of 4 made the samples larger, and did not lower the registers in AMD's code for them.
constexpr uint32_t kMaxSelectedRegisters = 8;

bool can_select(const Module& module, Id type) {
  const Shape result = shape(module, type);
  if (!result.is_data) return false;
  return result.is_numeric() || (module.version >= kVersion14 && module.op(type) == Op::TypeMatrix);
}

}  // namespace

bool is_worth_converting(const Module& module, Id opener) {
  const IfRegion branch(module, opener);
  const Id end = branch.end();
  if (has_bit(branch.control(), spv::SelectionControlMask::DontFlatten) || !has_phis(module, end))
    return false;
  const bool is_asked_for = has_bit(branch.control(), spv::SelectionControlMask::Flatten);
  const uint32_t budget = is_asked_for ? kFlattenBudget : kBudget;
  uint32_t cost = 0;
  uint32_t size = 0;
  uint32_t registers = 0;
  for (Id id : module.between(opener, end)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Else || inst.op == Op::DebugInst || is_exit_to(inst, end)) continue;
    cost += speculation_cost(module, inst);
    if (cost > budget || ++size > kMaxInstructions) return false;
    if (inst.op == Op::Select) registers += registers_for(module, inst);
  }
  for (Id phi : phis(module, end)) {
    if (!can_select(module, module.type_of(phi)) || ++cost > budget) return false;
    registers += registers_for(module, module[phi]);
  }
  return is_asked_for || size == 0 || registers <= kMaxSelectedRegisters;
}

Id convert_to_selects(const Context& context, Id opener) {
  Module& module = context.module;
  const Id end = module[opener].link();
  const Id condition = module[opener].condition();
  // A variable's value in one arm is no longer its value.
  if (context.has_debug_info) {
    forget_described_values(module, opener, end, module.next(last_phi(module, end)));
  }
  for (Id id : module.between(opener, end)) {
    if (effect(module.op(id)) >= Effect::Inert) module.unlink(id);
  }
  const Id last_of_arms = module.prev(end);
  for (Id id : phis(module, end)) {
    Inst& phi = module[id];
    Id chooser = condition;
    const uint32_t lanes = shape(module, phi.type).lanes;
    if (lanes > 1 && module.version < kVersion14) {
      const Id type = vector_type(module, module.type_of(condition), lanes);
      chooser = module.emit_before(end, Op::CompositeConstruct, type, IdList(lanes, condition));
    }
    phi.location = module[opener].location;
    rewrite(module, phi, Op::Select, {chooser, IfPhi(phi).then_value(), IfPhi(phi).else_value()});
  }
  module.unlink(end);
  const Id first = module.next(last_of_arms);
  module.unlink(opener);
  module[opener].op = Op::Nop;
  return first;
}

bool convert_ifs(const Context& context, Function& /*function*/, const Census& census) {
  Module& module = context.module;
  bool changed = false;
  for (size_t i = census.ifs.size(); i-- > 0;) {
    const Id opener = census.ifs[i];
    if (!is_worth_converting(module, opener)) continue;
    convert_to_selects(context, opener);
    changed = true;
  }
  return changed;
}

}  // namespace whittle::spirv
