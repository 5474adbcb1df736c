#include "spirv/transforms/merge_ifs.h"

#include "spirv/analysis/speculation.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/poison.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kConditionBudget = 6;
constexpr uint32_t kMaxConditionInstructions = 16;

/// The exit that ends the first arm, if the second arm is empty and the first reaches the End too.
Id end_of_only_arm(const Module& module, Id opener) {
  const IfRegion branch(module, opener);
  const Id last = module.prev(branch.end());
  if (branch.has_weights() || branch.control() != 0 || !is_exit_to(module[last], branch.end()) ||
      module.op(module.prev(last)) != Op::Else) {
    return {};
  }
  const Id exit = module.prev(module.prev(last));
  return is_exit_to(module[exit], branch.end()) ? exit : Id{};
}

/// Makes the outer phis take their values straight from the inner arm. That needs each of them to
/// get the same value whichever of the two tests fails.
bool bypass_inner_phis(Module& module, Id end, Id inner_end) {
  SparseSet inner_phis(module);
  for (Id phi : phis(module, inner_end)) inner_phis.insert(phi);
  for (Id id : phis(module, end)) {
    const IfPhi outer(module[id]);
    if (!inner_phis.contains(outer.then_value()) ||
        IfPhi(module[outer.then_value()]).else_value() != outer.else_value()) {
      return false;
    }
  }
  for (Id id : phis(module, end)) {
    const Id& value = IfPhi(module[id]).then_value();
    module.set(value, IfPhi(module[value]).then_value());
  }
  return true;
}

bool join_nested(Module& module, Id outer) {
  const Id exit = end_of_only_arm(module, outer);
  if (!exit) return false;
  Id inner = module.next(outer);
  for (uint32_t cost = 0, size = 0; module.op(inner) != Op::If; inner = module.next(inner)) {
    cost += speculation_cost(module, module[inner]);
    if (cost > kConditionBudget || ++size > kMaxConditionInstructions) return false;
  }
  const Id inner_end = module[inner].link();
  const Id end = module[outer].link();
  if (!end_of_only_arm(module, inner) || module.next(last_phi(module, inner_end)) != exit)
    return false;
  if (has_phis(module, end) && !bypass_inner_phis(module, end, inner_end)) return false;

  if (module.next(outer) != inner)
    module.move_before(outer, module.next(outer), module.prev(inner));
  Id& condition = module[outer].condition();
  const Id test = module[inner].condition();
  const Id type = module.type_of(condition);
  condition =
      may_be_poison(module, test)
          ? module.emit_before(outer, Op::Select, type, {condition, test, make_bool(module, false)})
          : module.emit_before(outer, Op::LogicalAnd, type, {condition, test});
  module.unlink(end_of_only_arm(module, inner), module.prev(exit));
  module.unlink(inner);
  return true;
}

/// Memory operands that only order an access may move with it.
bool can_sink(const Module& module, const Inst& store) {
  if (store.op != Op::Store) return false;
  const std::span<const Id> operands = MemoryAccess(store).memory_operands();
  const bool is_volatile = operands.empty()
                               ? store.is_pinned
                               : has_bit(operands.front().index, spv::MemoryAccessMask::Volatile);
  return !is_volatile && shape_of(module, store.stored()).is_data &&
         !has_trait(module, module[store.stored()], kOpaqueMeaning);
}

/// What both arms name is made before the branch. So are the operands of two equal chains.
bool have_same_target(const Module& module, const Inst& store, const Inst& other) {
  const Inst& a = module[store.pointer()];
  const Inst& b = module[other.pointer()];
  const bool is_same_place =
      store.pointer() == other.pointer() ||
      (is_access_chain(a.op) && a.op == b.op && a.type == b.type &&
       a.decorations == b.decorations && std::ranges::equal(a.args(), b.args()));
  return is_same_place && store.is_pinned == other.is_pinned &&
         module.type_of(store.stored()) == module.type_of(other.stored()) &&
         std::ranges::equal(MemoryAccess(store).memory_operands(),
                            MemoryAccess(other).memory_operands());
}

bool sink_common_stores(Module& module, Id opener) {
  const Id end = module[opener].link();
  const Id second_exit = module.prev(end);
  if (module.op(module.prev(second_exit)) != Op::Store) return false;
  const Id first_exit = module.prev(IfRegion(module, opener).else_marker());
  if (!is_exit_to(module[first_exit], end) || !is_exit_to(module[second_exit], end)) return false;
  bool changed = false;
  while (true) {
    const Id first = module.prev(first_exit);
    const Id second = module.prev(second_exit);
    Inst& store = module[first];
    const Inst& other = module[second];
    if (!can_sink(module, store) || !can_sink(module, other) ||
        !have_same_target(module, store, other) ||
        (may_rely_on_uniformity(module, store) &&
         !has_trait(module, module[store.pointer()], kNonUniform))) {
      return changed;
    }
    store.stored() = module.insert_after(end, module.create(Op::Phi, module.type_of(store.stored()),
                                                            {store.stored(), other.stored()}));
    module.move_before(module.next(last_phi(module, end)), first, first);
    if (store.pointer() != other.pointer()) {
      store.pointer() = module.insert_before(first, module.clone(store.pointer()));
    }
    module.unlink(second);
    changed = true;
  }
}

}  // namespace

bool merge_ifs(const Context& context, Function& /*function*/, const Census& census) {
  Module& module = context.module;
  bool changed = false;
  for (size_t i = census.ifs.size(); i-- > 0;) {
    const Id opener = census.ifs[i];
    if (module.op(opener) != Op::If) continue;
    changed |= sink_common_stores(module, opener) || join_nested(module, opener);
  }
  return changed;
}

}  // namespace whittle::spirv
