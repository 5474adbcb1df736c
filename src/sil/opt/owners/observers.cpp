#include "sil/opt/owners/observers.h"

#include <algorithm>

#include "sil/opt/inliner.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/opt/owners/effects.h"
#include "sil/opt/owners/glances.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/inference.h"

namespace whittle::sil::owners {
namespace {

constexpr size_t kMaxObserverSize = 400;

bool is_only_glanced_at(const Value* value) {
  return std::ranges::all_of(value->uses(), [](Use use) {
    return use.user->is(Op::debug_value) || use.user->is(Op::destroy_value) || is_glance(use);
  });
}

/// A setter moves the old value into a variable of its own.
Value* before_move(Value* value) {
  const Instruction* move = value->defined_by(Op::move_value);
  return move && !move->has("lexical") ? move->operand() : value;
}

/// A setter's call of a `didSet` that only glances at the old value, or null.
Instruction* glancing_observer(Function& setter) {
  for (Instruction* call : setter.instructions()) {
    Function* observer = call->is(Op::apply) ? call->direct_callee() : nullptr;
    if (!observer || !observer->name.ends_with("vW") || call->arguments().empty()) continue;
    const Instruction* load = before_move(call->arguments().front())->defined_by(Op::load);
    if (load && load->has("copy") && is_released_silently(load->result()) && can_inline(*call) &&
        observer->instruction_id_limit() <= kMaxObserverSize &&
        is_only_glanced_at(observer->entry()->arguments().front())) {
      return call;
    }
  }
  return nullptr;
}

/// The store that fills the temporary whose mutated value the call is given, or null.
Instruction* write_back_start(const Instruction& call) {
  const Instruction* take =
      call.arguments().empty() ? nullptr : call.arguments().front()->defined_by(Op::load);
  if (!take || !take->has("take") || !take->operand()->defined_by(Op::alloc_stack)) return nullptr;
  for (const Use use : take->operand()->uses()) {
    if (use.user->is(Op::store) && precedes(use.user, take)) return use.user;
  }
  return nullptr;
}

/// Returns the old value.
Value* inline_setter(Instruction& call, Function& setter, const Function& observer) {
  Function& caller = call.function();
  const size_t first_new = caller.instruction_id_limit();
  inline_call(call, setter);
  for (Instruction* inner : caller.instructions()) {
    if (inner->id < first_new || !inner->is(Op::apply) || inner->direct_callee() != &observer)
      continue;
    Value* variable = inner->arguments().front();
    Value* old_value = before_move(variable);
    if (old_value != variable) {
      variable->replace_all_uses_with(old_value);
      variable->definition()->erase();
    }
    inline_call(*inner);
    infer_types_and_ownership(caller);
    return old_value;
  }
  return nullptr;
}

}  // namespace

void glance_at_old_values_early(Function& function, const Witnesses& witnesses) {
  for (Instruction* call : function.instructions()) {
    Function* setter = call->is(Op::apply) ? call->direct_callee() : nullptr;
    Instruction* start = setter && setter->name.ends_with("vs") ? write_back_start(*call) : nullptr;
    const Instruction* notice = start && can_inline(*call) ? glancing_observer(*setter) : nullptr;
    if (!notice || notice->direct_callee() == &function) continue;
    Value* old_value = inline_setter(*call, *setter, *notice->direct_callee());

    Places places;
    if (!old_value || !is_only_glanced_at(old_value) ||
        !Effects(places, witnesses)
             .is_same_value(places.of_value({start->source()}), places.of_value({old_value}))) {
      continue;
    }
    erase_ends(old_value);
    for (const Use use : std::vector(old_value->uses())) {
      if (is_glance(use)) {
        repeat_glance(use, start->source(), start);
      } else {
        use.user->erase();
      }
    }
    old_value->definition()->erase();
  }
}

}  // namespace whittle::sil::owners
