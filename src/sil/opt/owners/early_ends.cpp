#include "sil/opt/owners/early_ends.h"

#include <algorithm>

#include "sil/opt/lifetime_extender.h"
#include "sil/opt/owners/glances.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/owners/overwrites.h"
#include "sil/opt/owners/paths.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/memory.h"
#include "sil/text/builder.h"

namespace whittle::sil::owners {
namespace {

/// Those of the users that may run from `position` on, before the value is defined again.
std::vector<Instruction*> users_from(const Value* value, std::span<const Use> uses,
                                     Instruction* position) {
  if (value->definition() == position) return {};
  Liveness liveness(position->function());
  std::vector<Instruction*> users = users_of(uses);
  std::erase_if(users, [&](Instruction* user) {
    liveness.reset(value);
    liveness.add(user);
    return !liveness.is_live_before(position);
  });
  return users;
}

bool is_plain_end(const Instruction* end) {
  return end->is(Op::destroy_value) || end->is(Op::end_borrow) || end->is(Op::end_access);
}

/// Whether the use belongs to a glance at `value`, or at one of the values that end before it.
bool is_in_glance(Use use, const std::vector<Value*>& idle, const Value* value) {
  while (use.value() != value && std::ranges::count(idle, use.value()) == 0) {
    Instruction* borrow = use.value()->definition();
    if (!borrow || !(borrow->is(Op::begin_borrow) || borrow->is(Op::store_borrow))) return false;
    use = {borrow, 0};
  }
  return !use.value()->type.is_address() && is_glance(use);
}

/// Whether the steps pass by nothing that holds objects.
bool has_only_container(const Steps& steps, Type container, const Function& function) {
  if (steps.empty()) return true;
  if (steps.front().kind != Step::Kind::Payload || steps.front().types.empty()) return false;
  const Type payload = steps.front().types.front();
  if (steps.size() == 1) return true;
  return steps.size() == 2 && steps.back().is_of_tuple() &&
         std::ranges::count(payload.elements(), container) == 1 &&
         std::ranges::all_of(payload.elements(), [&](Type element) {
           return element == container || is_released_silently(element, function);
         });
}

bool holds_copy_of(const Value* value, const Value* slot) {
  const Instruction* definition = value->definition();
  if (!definition) return false;
  if (definition->is(Op::load)) {
    const AccessPath path(definition->operand());
    return path.base == slot && path.is_exact && path.fields.empty();
  }
  return (definition->is(Op::enum_) || definition->is(Op::tuple)) &&
         std::ranges::any_of(definition->operands(),
                             [&](const Value* part) { return holds_copy_of(part, slot); });
}

/// Whether the mutated copy, or the place that it is stored back to, outlives `end`.
bool outlives(Places& places, const Value* working_copy, Instruction* position, Instruction* end) {
  auto stretch = instructions_between(position, end);
  if (!stretch) return false;
  stretch->push_back(position);
  const auto store = std::ranges::find_if(*stretch, [&](const Instruction* at) {
    return at->is(Op::store) && holds_copy_of(at->source(), working_copy) && precedes(at, end);
  });
  return std::ranges::all_of(*stretch, [&](Instruction* at) {
    if (store != stretch->end() && (at == *store || precedes(*store, at))) {
      if (at == *store || (at->is(Op::destroy_addr) && at->operand() == working_copy)) return true;
      if (at->is_apply() || at->is(Op::destroy_value)) return false;
    }
    return !may_release_objects(places, *at, nullptr, position);
  });
}

}  // namespace

std::optional<std::vector<Value*>> find_idle_holders(Places& places,
                                                     const std::vector<Holder>& holders,
                                                     Instruction* position, Type container,
                                                     const Value* working_copy) {
  const Function& function = position->function();
  std::vector<Value*> idle;
  for (const auto& [value, steps] : holders) {
    if (std::ranges::count(idle, value) > 0) continue;
    const bool is_parameter = convention_of(value) == Convention::Guaranteed;
    Dependents dependents = find_dependents(value);
    std::erase(dependents.ends, places.detached);
    const std::vector<Instruction*> ends = users_from(value, dependents.ends, position);
    if (ends.empty() && !is_parameter) continue;
    std::erase_if(dependents.uses, [&](Use use) {
      if (is_in_glance(use, idle, value)) return true;
      return (use == places.detached && !use.user->is(Op::begin_apply)) ||
             use.user->is(Op::debug_value) ||
             (is_plain_end(use.user) && std::ranges::count(idle, use.value()) > 0);
    });
    if (dependents.escape.user || dependents.reaches_phi() ||
        !std::ranges::all_of(ends, is_plain_end) ||
        !users_from(value, dependents.uses, position).empty()) {
      return std::nullopt;
    }
    const bool releases = is_parameter || value->ownership == Ownership::Owned;
    if (releases && !is_released_silently(value)) {
      const auto is_outlived = [&](Instruction* end) {
        return outlives(places, working_copy, position, end);
      };
      if (is_parameter || !has_only_container(steps, container, function) ||
          !std::ranges::all_of(ends, is_outlived)) {
        return std::nullopt;
      }
    }
    idle.push_back(value);
  }
  return idle;
}

void end_before(Value* value, Instruction* position) {
  if (users_from(value, find_dependents(value).ends, position).empty()) return;
  for (const Use use : std::vector(value->uses())) {
    if (value->type.is_address() || use.user->is_erased() || !is_glance(use)) continue;
    // The glance may be the first instruction, so the new ones need another to go before.
    Builder builder = value->definition() ? Builder::after(value->definition())
                                          : Builder::at_start(value->block());
    Instruction* start = builder.emit("debug_step");
    repeat_glance(use, value, start);
    start->erase();
  }
  for (Instruction* user : users_from(value, find_dependents(value).uses, position)) {
    if (user->is(Op::debug_value)) user->erase();
  }
  const std::vector<Instruction*> late = users_from(value, find_dependents(value).ends, position);
  const std::string text = std::string(info(late.front()->op).name) + " %0";
  for (Instruction* end : late) end->erase();

  const Dependents dependents = find_dependents(value);
  Liveness liveness(position->function());
  liveness.reset(value);
  liveness.add(dependents.uses);
  liveness.add(dependents.ends);
  for (Instruction* place : open_places(liveness, value, users_of(dependents.ends)))
    Builder::before(place).emit(text, {value});
}

}  // namespace whittle::sil::owners
