#include "sil/opt/lifetime_extender.h"

#include <algorithm>

#include "sil/ir/module.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

using Kind = Obstacle::Kind;

bool is_movable_end(const Instruction* end) {
  return end->is(Op::end_borrow) || end->is(Op::end_access) || end->is(Op::destroy_value);
}

/// The innermost access, `store_borrow`, object or coroutine that an address is valid in, or null.
Value* holder_of(Value* address) {
  while (Instruction* definition = address->definition()) {
    if (definition->is(Op::begin_access) || definition->is(Op::store_borrow)) return address;
    if (definition->is(Op::begin_apply)) {
      return definition->results()[definition->callee_type().yields.size()];
    }
    if (definition->operands().empty()) break;
    const OperandUse use = operand_use({definition, 0});
    if (use == OperandUse::Interior || use == OperandUse::AnyInterior) return definition->operand();
    if (!projects_address({definition, 0})) break;
    address = definition->operand();
  }
  return nullptr;
}

bool is_address_scope(const Value* value) {
  return value->defined_by(Op::begin_access) || value->defined_by(Op::store_borrow);
}

/// The scopes and owned values whose ends bound `value`. A null entry stands for an unknown one.
std::vector<Value*> bounds_of(Value* value) {
  if (!is_address_scope(value) && value->ownership == Ownership::None) value = holder_of(value);
  if (!value || (value->ownership == Ownership::None && !is_address_scope(value))) return {};
  if (value->ownership == Ownership::Unowned) return {nullptr};
  if (value->ownership != Ownership::Guaranteed) return {value};
  std::vector<Value*> introducers = borrow_introducers(value);
  if (introducers.empty()) return {nullptr};
  std::erase_if(introducers, [](const Value* bound) { return bound->is_function_argument(); });
  return introducers;
}

/// Whether only an initializer or a deinitializer writes this memory.
bool is_constant_memory(const Value* base) {
  const Instruction* definition = base->definition();
  if (!definition) return convention_of(base) == Convention::InGuaranteed;
  const Module& module = definition->function().module();
  switch (definition->op) {
    case Op::begin_apply:
      return definition->callee_type().yields[base->index()].convention == Convention::InGuaranteed;
    case Op::project_box:
      return definition->operand()->type.text().find("{ let ") != std::string_view::npos;
    case Op::global_addr: {
      const auto global = module.globals.find(definition->symbol());
      return global != module.globals.end() && global->second.is_let;
    }
    case Op::ref_element_addr: {
      const std::string_view member = definition->member();
      const Declaration* owner = module.types.declaration(member.substr(0, member.rfind('.')));
      const Field* field = owner ? owner->field(definition->field()) : nullptr;
      return field && field->is_let;
    }
    default: return false;
  }
}

/// Whether the instruction writes, through its own operands, memory that `base` may name.
bool writes_directly(Instruction& instruction, const Value* base) {
  for (uint32_t index = 0; index < instruction.operands().size(); ++index) {
    const Use use = {&instruction, index};
    const Value* operand = use.value();
    const bool may_be_address =
        operand->ownership == Ownership::None && (!operand->type || operand->type.is_address());
    if (!may_be_address || (instruction.is_apply() && index == 0)) continue;
    if (!projects_address(use) && address_access(use) < Access::Write) continue;
    if (projects_address(use) && effect_of(instruction) != Effect::Write) continue;
    const Value* written = AccessPath(use.value()).base;
    if (written == base) return true;
    if (is_private_memory(written)) continue;
    const Instruction* mine = base->definition();
    const Instruction* theirs = written->definition();
    const auto is_named = [](const Instruction* origin) {
      return origin && (origin->is(Op::ref_element_addr) || origin->is(Op::global_addr));
    };
    if (!is_named(mine) || !is_named(theirs)) return true;
    if (mine->member() == theirs->member() && mine->symbol() == theirs->symbol()) return true;
  }
  return false;
}

/// Whether the instruction writes the property or global that `base` names, by that name.
bool writes_field(Instruction& instruction, const Value* base) {
  for (uint32_t index = 0; index < instruction.operands().size(); ++index) {
    const Instruction* origin = AccessPath(instruction.operand(index)).base->definition();
    const Instruction* mine = base->definition();
    const bool is_same = origin && mine && origin->op == mine->op &&
                         origin->member() == mine->member() && origin->symbol() == mine->symbol();
    if ((is_same || !mine) && address_access({&instruction, index}) >= Access::Write) return true;
  }
  return false;
}

/// The innermost checked access around `address` during which nothing writes, or null.
Value* unwritten_access(Value* address) {
  Value* holder = holder_of(address);
  const Instruction* access = holder ? holder->defined_by(Op::begin_access) : nullptr;
  if (!access || access->has("unsafe")) return nullptr;
  return access->has("read") || (access->has("modify") && writes_through(holder).empty()) ? holder
                                                                                          : nullptr;
}

/// The one value that `value` is made from, if the two hold the same references; or else null.
const Value* same_references_as(const Value* value) {
  Instruction* origin = value->definition();
  if (!origin) {
    const Block* from = value->is_undef() ? nullptr : value->block()->single_predecessor();
    if (!from) return nullptr;
    origin = from->terminator();
  }
  const bool renames =
      origin->is(Op::copy_value) || origin->is(Op::move_value) || origin->is(Op::begin_borrow);
  const auto has_ownership = [](const Value* part) { return part->ownership != Ownership::None; };
  if ((!renames && info(origin->op).first_use != OperandUse::Forward) ||
      std::ranges::count_if(origin->operands(), has_ownership) != 1 ||
      std::ranges::count_if(origin->results(), has_ownership) > 1) {
    return nullptr;
  }
  return *std::ranges::find_if(origin->operands(), has_ownership);
}

/// Whether destroying `value` frees what destroying `whole` would, in the same order. A part does
/// not: it would come to be freed in the midst of its neighbours, rather than after them.
bool stands_for(const Value* value, const Value* whole) {
  while (value && value != whole) value = same_references_as(value);
  return value == whole;
}

}  // namespace

std::vector<Instruction*> users_of(std::span<const Use> uses) {
  std::vector<Instruction*> users;
  users.reserve(uses.size());
  for (const Use use : uses) users.push_back(use.user);
  return users;
}

std::vector<Instruction*> open_places(const Liveness& liveness, const Value* value, Users ends) {
  std::vector<Instruction*> places;
  for (Instruction* place : liveness.boundary()) {
    const Block* predecessor = place->block()->single_predecessor();
    const bool is_on_edge = !place->previous() && predecessor && place->block() != value->block();
    const Instruction* last = is_on_edge ? predecessor->terminator() : place->previous();
    if (std::ranges::count(ends, last) > 0) continue;
    while (place->is(Op::borrowed)) place = place->next();
    places.push_back(place);
  }
  return places;
}

void erase_ends(Value* value) {
  for (Instruction* user : users_of(value->uses())) {
    if (is_movable_end(user)) user->erase();
  }
}

void LifetimeExtender::span(const Value* definition, Users users) {
  liveness_.reset(definition);
  for (Instruction* user : users) liveness_.add(user);
}

Obstacle LifetimeExtender::can_cover(Value* value, Users users, Releases releases) {
  return can_cover_all({value}, users, releases);
}

Obstacle LifetimeExtender::can_borrow_memory(Instruction* load, Users users, Releases releases) {
  std::vector<Value*> pending;
  if (const Obstacle obstacle = check_memory(load, users, pending)) return obstacle;
  return can_cover_all(std::move(pending), users, releases);
}

Obstacle LifetimeExtender::can_cover_all(std::vector<Value*> pending, Users users,
                                         Releases releases) {
  // Scopes nest a few deep in real code. The limit keeps the work linear in any other.
  constexpr int kMaxScopes = 32;
  for (int visited = 0; !pending.empty(); ++visited) {
    Value* value = pending.back();
    pending.pop_back();
    if (visited > kMaxScopes) return {Kind::NotUnderstood, value->definition()};
    for (Value* bound : bounds_of(value)) {
      if (!bound) return {Kind::UnownedSource, value->definition()};
      if (const Obstacle obstacle = can_extend(bound, users, releases, pending)) return obstacle;
    }
  }
  return {};
}

Obstacle LifetimeExtender::can_extend(Value* scope, Users users, Releases releases,
                                      std::vector<Value*>& pending) {
  if (scope->may_be_trivial) return {Kind::NotUnderstood, scope->definition()};
  span(scope, users);
  std::vector<Instruction*> early_ends;
  const Instruction* alias = scope->is_reborrow ? borrowed_from(scope) : nullptr;
  for (const Use use : (alias ? alias->result() : scope)->uses()) {
    const OperandUse kind = operand_use(use);
    if (kind == OperandUse::Unknown) return {Kind::NotUnderstood, use.user};
    const bool is_end = is_address_scope(scope) ? is_movable_end(use.user) : ends_lifetime(kind);
    if (is_end && liveness_.is_live_before(use.user)) early_ends.push_back(use.user);
  }
  if (early_ends.empty()) return {};

  const Obstacle ends_early = {Kind::SourceEnds, early_ends.front()};
  if (!std::ranges::all_of(early_ends, is_movable_end) || scope->is_reborrow) return ends_early;
  const Dependents dependents = find_dependents(scope);
  if (dependents.escape.user) return ends_early;

  Instruction* definition = scope->definition();
  if (scope->defined_by(Op::begin_borrow)) {
    pending.push_back(definition->operand());
    return {};
  }
  if (scope->defined_by(Op::load_borrow)) return check_memory(definition, users, pending);

  const std::vector<Instruction*> wanted = liveness_.interior();
  span(scope, users_of(dependents.ends));
  std::vector<Instruction*> gained(users.begin(), users.end());
  gained.insert(gained.end(), wanted.begin(), wanted.end());
  std::erase_if(gained, [&](const Instruction* at) { return liveness_.is_live_before(at); });

  if (scope->defined_by(Op::begin_access)) {
    const auto conflict = std::ranges::find_if(gained, [&](Instruction* at) {
      const bool is_own_release = at->is(Op::destroy_value) && std::ranges::count(users, at) > 0;
      const bool both_read = at->has("read") && definition->has("read");
      return (effect_of(*at) == Effect::Any && !is_own_release) ||
             (at->is(Op::begin_access) && !both_read) ||
             (effect_of(*at) == Effect::Write && writes_directly(*at, AccessPath(scope).base));
    });
    if (conflict != gained.end()) return {Kind::MemoryChanges, *conflict};
    pending.push_back(definition->operand());
    return {};
  }
  // A closure may be on the stack and borrow its captures.
  if (scope->ownership != Ownership::Owned || scope->type.kind() == TypeKind::Function ||
      !scope->type || releases == Releases::Stay) {
    return ends_early;
  }
  // Even a silent value, kept alive, would make a mutation of its copy-on-write storage copy.
  const bool is_silent = is_released_silently(scope);
  const bool is_noticed = std::ranges::any_of(gained, [&](const Instruction* at) {
    const bool is_harmless_release =
        at->is(Op::destroy_value) &&
        (is_silent || (std::ranges::count(users, at) > 0 && stands_for(at->operand(), scope)));
    return !is_harmless_release && observes_releases(*at);
  });
  return is_noticed ? ends_early : Obstacle();
}

Obstacle LifetimeExtender::check_memory(Instruction* load, Users users,
                                        std::vector<Value*>& pending) {
  Value* address = load->operand();
  pending.push_back(address);
  const AccessPath path(address);
  span(load->result(), users);
  if (unwritten_access(address)) {
    // A write may go around the access, or through a second one that traps only when it runs.
    for (const Use write : writes_through(path.base)) {
      if (address_access(write) == Access::Write && liveness_.is_live_before(write.user) &&
          !path.is_disjoint_from(AccessPath(write.value()))) {
        return {Kind::MemoryChanges, write.user};
      }
    }
    // Extending the access, if that is needed, checks the stretch that it gains.
    return {};
  }
  if (is_private_memory(path.base)) {
    const std::vector<Use> writes = writes_through(path.base);
    bool escapes = false;
    for (const Use write : writes) {
      const bool is_escape = !projects_address(write) && address_access(write) == Access::Escape;
      escapes |= is_escape;
      if (liveness_.is_live_before(write.user) &&
          !path.is_disjoint_from(AccessPath(write.value()))) {
        return {Kind::MemoryChanges, write.user};
      }
    }
    if (!escapes) return {};
  }
  const bool is_constant = is_constant_memory(path.base);
  if (is_constant && !path.base->defined_by(Op::ref_element_addr) &&
      !path.base->defined_by(Op::global_addr) && writes_through(path.base).empty()) {
    return {};
  }
  // Nothing says how long the memory behind a raw pointer lives, or who else writes it.
  std::vector<Instruction*> stretch = liveness_.interior();
  stretch.insert(stretch.end(), users.begin(), users.end());
  for (Instruction* at : stretch) {
    const Effect effect = effect_of(*at);
    const bool is_own_release = at->is(Op::destroy_value) && std::ranges::count(users, at) > 0;
    if (effect < Effect::Write || is_own_release) continue;
    const bool may_write = is_constant ? writes_field(*at, path.base)
                                       : effect == Effect::Any || writes_directly(*at, path.base);
    if (may_write) return {Kind::MemoryChanges, at};
  }
  return {};
}

bool LifetimeExtender::place_ends(Value* scope, bool is_new) {
  const Dependents dependents = find_dependents(scope);
  liveness_.reset(scope);
  liveness_.add(dependents.uses);
  liveness_.add(dependents.ends);
  std::vector<Instruction*> early_ends = users_of(dependents.ends);
  std::erase_if(early_ends, [&](const Instruction* end) { return !liveness_.is_live_after(end); });
  if (early_ends.empty() && !is_new) return false;

  const std::string_view text = scope->ownership == Ownership::Owned  ? "destroy_value %0"
                                : scope->defined_by(Op::begin_access) ? "end_access %0"
                                                                      : "end_borrow %0";
  for (Instruction* place : open_places(liveness_, scope, users_of(dependents.ends))) {
    Builder::before(place).emit(text, {scope});
  }
  for (Instruction* end : early_ends) end->erase();
  return true;
}

void LifetimeExtender::repair(Value* value) {
  std::vector<Value*> pending = {value};
  while (!pending.empty()) {
    const std::vector<Value*> bounds = bounds_of(pending.back());
    pending.pop_back();
    for (Value* bound : bounds) {
      if (bound && place_ends(bound, false) && bound->ownership != Ownership::Owned) {
        pending.push_back(bound->definition()->operand());
      }
    }
  }
}

void LifetimeExtender::close_scope(Value* scope) {
  place_ends(scope, true);
  repair(scope->definition()->operand());
}

}  // namespace whittle::sil
