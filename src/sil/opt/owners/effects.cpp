#include "sil/opt/owners/effects.h"

#include <algorithm>

#include "sil/opt/expression.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil::owners {
namespace {

/// Bounds the nesting of the questions that one question raises.
constexpr int kMaxNesting = 12;

class Nesting {
 public:
  explicit Nesting(int& depth) : depth_(++depth) {}
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  bool is_too_deep() const { return depth_ > kMaxNesting; }

 private:
  int& depth_;
};

bool is_only_counted(const Instruction& load) {
  return !load.has("take") && std::ranges::all_of(load.result()->uses(), [](Use use) {
    return use.user->is(Op::end_borrow) || use.user->is(Op::destroy_value) ||
           operation_of(*use.user) == Operation::Count;
  });
}

/// Whether the use looks at no more than the case of an enum or the shape of a container.
bool skips_contents(Use use) {
  const Instruction& user = *use.user;
  if (user.is(Op::load) || user.is(Op::load_borrow)) return is_only_counted(user);
  if (user.is(Op::switch_enum_addr) || user.is(Op::select_enum_addr)) return true;
  const Operation operation = operation_of(user);
  return use.index + 1 == user.operands().size() &&
         (operation == Operation::ModifyElement || operation == Operation::ModifyEntry ||
          operation == Operation::ModifyDefault);
}

/// Whether the use makes an address and leaves the memory as it is.
bool only_projects(Use use) {
  const Instruction& user = *use.user;
  if (user.is(Op::unchecked_take_enum_data_addr)) return user.member().starts_with("Optional.");
  return projects_address(use) && effect_of(user) != Effect::Write &&
         !user.is(Op::open_existential_addr);
}

}  // namespace

/// One search for an access, through calls and callbacks.
class Effects::Query {
 public:
  Query(Effects& effects, const Place& place, Kind kind)
      : effects_(effects),
        places_(effects.places_),
        place_(place),
        kind_(kind),
        is_private_(places_.is_private(place)) {}

  bool finds(Instruction& instruction, const Frame* frame) {
    if (++visited_ > kMaxVisited) return true;
    if (instruction.is(Op::end_apply) || instruction.is(Op::abort_apply)) {
      Instruction* begin = instruction.operand()->definition();
      return !begin || finds(*begin, frame);
    }
    // The caller's own instructions show what becomes of a yielded address.
    if (instruction.is(Op::yield) && frame) return false;
    const bool is_given = effects_.is_given(instruction, frame, place_, kind_);
    if (!is_given && is_private_ && !holds_place(instruction)) return false;
    if (!is_call(instruction)) return is_given || finds_in_hidden_code(instruction, frame);
    if (const Frame* callee = places_.enter(instruction, frame)) {
      // The addressor has run before, or there would be no value in the place.
      const bool is_own_addressor =
          place_.root == Place::Root::Global && addressed_global(*callee->callee) == place_.name;
      return !is_own_addressor && finds_in(callee);
    }
    return is_given || finds_in_library(instruction, frame);
  }

  bool finds_in_witnesses(Type type, Instruction& call, const Frame* frame,
                          std::span<const std::string_view> generic_names = {}) {
    if (is_private_) return false;
    std::vector<Function*> witnesses;
    const Function& function = position_of(&call, frame)->function();
    if (!effects_.witnesses_.collect(type, function, generic_names, witnesses)) return true;
    return std::ranges::any_of(witnesses, [&](Function* witness) {
      return seen_.insert(witness).second && finds_in(places_.enter_function(call, frame, witness));
    });
  }

 private:
  /// Whether the place is on the stack of this call.
  bool holds_place(const Instruction& call) const {
    const Frame* frame = place_.base.frame;
    while (frame && frame->call != &call) frame = frame->parent;
    return frame != nullptr;
  }

  bool finds_in(const Frame* frame) {
    return !frame || std::ranges::any_of(frame->callee->instructions(),
                                         [&](Instruction* inner) { return finds(*inner, frame); });
  }

  bool finds_in_library(Instruction& call, const Frame* frame) {
    if (!is_library_call(call) || call.callee_type().has("@async")) return true;
    const Operation operation = operation_of(call);
    if (keeps_elements(call) || operation == Operation::Pure) return false;
    std::vector<Type> types = call.substitutions();
    // Only the keys are looked at, and no value is released.
    const bool only_hashes = operation >= Operation::GetEntry && operation < Operation::SetEntry;
    if (only_hashes) types.resize(1);
    for (uint32_t index = 1; index < call.operands().size(); ++index) {
      const Type type = call.parameter_of(index).type;
      if (type.kind() == TypeKind::Function) {
        if (finds_in(places_.enter_closure(call, frame, call.operand(index)))) return true;
      } else if (type.kind() != TypeKind::Metatype && !only_hashes) {
        if (finds_in_witnesses(type, call, frame, call.callee_type().generic_names)) return true;
      }
    }
    return std::ranges::any_of(
        types, [&](Type type) { return finds_in_witnesses(outer_type(type, frame), call, frame); });
  }

  /// In a deinit, a global's initializer, or whatever runs during a suspension.
  bool finds_in_hidden_code(Instruction& instruction, const Frame* frame) {
    if (effect_of(instruction) != Effect::Any || is_never_run(&instruction)) return false;
    if (instruction.is(Op::builtin) && instruction.quoted() == "once")
      return finds_in(places_.enter_closure(instruction, frame, instruction.operand(1)));
    if (!instruction.is(Op::destroy_value) && !instruction.is(Op::destroy_addr) &&
        !instruction.is(Op::store) && !instruction.is(Op::copy_addr)) {
      return true;
    }
    const Type type = outer_type(instruction.operand()->type.object(), frame);
    if (type.text().starts_with("@noescape") ||
        is_released_silently(type, position_of(&instruction, frame)->function())) {
      return false;
    }
    return !instruction.is(Op::destroy_value) || !effects_.has_other_owner(instruction, frame);
  }

  Effects& effects_;
  Places& places_;
  const Place& place_;
  Kind kind_;
  bool is_private_;
  size_t visited_ = 0;
  std::set<const Function*> seen_;
};

bool may_be_address(Use use) {
  if (use.user->is_apply())
    return use.index > 0 && is_indirect(use.user->parameter_of(use.index).convention);
  const Value* value = use.value();
  if (value->type) return value->type.is_address();
  return value->ownership == Ownership::None && !value->is_undef();
}

bool keeps_elements(const Instruction& instruction) {
  switch (operation_of(instruction)) {
    case Operation::Literal:
    case Operation::Count:
    case Operation::GetElement:
    case Operation::ModifyElement: return true;
    case Operation::Grow:
    case Operation::Join: {
      // Another sequence may have an iterator of the program's.
      const std::vector<Type> types = instruction.substitutions();
      return types.size() < 2 || (is_container(types.back(), instruction.function()) &&
                                  (operation_of(instruction) == Operation::Grow ||
                                   is_container(types.front(), instruction.function())));
    }
    default: return false;
  }
}

bool Effects::may_access(Instruction& instruction, const Frame* frame, const Place& place,
                         Kind kind) {
  return Query(*this, place, kind).finds(instruction, frame);
}

bool Effects::may_hashing_access(Instruction& subscript, const Frame* frame, const Place& place) {
  const Type key = outer_type(subscript.substitutions().front(), frame);
  return Query(*this, place, Kind::ReadOrWrite).finds_in_witnesses(key, subscript, frame);
}

bool Effects::is_given(Instruction& instruction, const Frame* frame, const Place& place,
                       Kind kind) {
  if (effect_of(instruction) == Effect::Pure) return false;
  for (uint32_t index = 0; index < instruction.operands().size(); ++index) {
    const Use use = {&instruction, index};
    if (!may_be_address(use) || only_projects(use) || (!frame && use == places_.detached)) continue;
    if (address_access(use) < (kind == Kind::Write ? Access::Write : Access::Read)) continue;
    const Place given = places_.of_address({use.value(), frame});
    if (!places_.may_overlap(given, place)) continue;
    const bool is_around = given.root == place.root && given.steps.size() < place.steps.size() &&
                           std::ranges::count(given.steps, Step::Kind::Unknown, &Step::kind) == 0;
    if (kind == Kind::Write || !is_around || !skips_contents(use)) return true;
  }
  return false;
}

bool Effects::is_unchanged(const Place& read, const Instruction* later) {
  if (read.root == Place::Root::Value || read.is_let) return true;
  const Nesting nesting(depth_);
  Instruction* start = position_of(read.read_by, read.read_in);
  auto stretch = instructions_between(start, later);
  if (!stretch || nesting.is_too_deep()) return false;
  if (read.read_in) stretch->push_back(start);
  Query query(*this, read, Kind::Write);
  return std::ranges::none_of(*stretch, [&](Instruction* at) { return query.finds(*at, nullptr); });
}

bool Effects::contains(const Place& outer, const Place& inner) {
  if (outer.root != inner.root || outer.root == Place::Root::Unknown || outer.name != inner.name ||
      outer.steps.size() > inner.steps.size()) {
    return false;
  }
  const auto is_same_step = [&](const Step& first, const Step& second) {
    return first.kind == second.kind && first.kind != Step::Kind::Unknown &&
           first.name == second.name && (first.kind != Step::Kind::Entry || has_plain_key(first)) &&
           (!first.index || is_same_value(*first.index, *second.index));
  };
  if (outer.object) {
    if (!is_same_value(*outer.object, *inner.object)) return false;
  } else if (outer.name.empty() && outer.base != inner.base) {
    if (outer.root != Place::Root::Value || !is_same_operation(outer.base, inner.base))
      return false;
  }
  return std::equal(outer.steps.begin(), outer.steps.end(), inner.steps.begin(), is_same_step);
}

/// An object that is used as a key may have changed, and then finds another entry.
bool Effects::has_plain_key(const Step& entry) const {
  std::vector<Function*> unused;
  return witnesses_.collect(entry.types.front(), position_of(entry.origin, entry.frame)->function(),
                            {}, unused);
}

bool Effects::is_same_value(const Place& first, const Place& second) {
  const Nesting nesting(depth_);
  if (nesting.is_too_deep() || first.steps.size() != second.steps.size()) return false;
  const bool is_one_read = first.read_by == second.read_by && first.read_in == second.read_in;
  if (!contains(first, second)) return false;
  if (is_one_read || first.is_let) return true;
  const bool is_in_order = precedes(position_of(first.read_by, first.read_in),
                                    position_of(second.read_by, second.read_in));
  const Place& earlier = is_in_order ? first : second;
  const Place& later = is_in_order ? second : first;
  Instruction* end = position_of(later.read_by, later.read_in);
  return is_unchanged(earlier, end) &&
         !(later.read_in && may_access(*end, nullptr, earlier, Kind::Write));
}

bool Effects::is_same_operation(FrameValue first, FrameValue second) {
  const Instruction* mine = first.value->definition();
  const Instruction* theirs = second.value->definition();
  if (!mine || !theirs || first.value->index() != second.value->index()) return false;
  const Operation operation = operation_of(*mine);
  if (effect_of(*mine) != Effect::Pure && operation != Operation::Pure &&
      operation != Operation::Count) {
    return false;
  }
  // The same text may name two types in two generic functions.
  const auto is_generic = [](const Frame* frame) {
    return frame && !frame->callee->signature().generic_names.empty();
  };
  if (operation_label(*mine) != operation_label(*theirs) ||
      (first.frame != second.frame && (is_generic(first.frame) || is_generic(second.frame)))) {
    return false;
  }
  return std::ranges::equal(mine->operands(), theirs->operands(), [&](Value* one, Value* other) {
    return is_same_value(places_.of_value({one, first.frame}),
                         places_.of_value({other, second.frame}));
  });
}

bool Effects::has_other_owner(Instruction& destroy, const Frame* frame) {
  const Instruction* position = position_of(&destroy, frame);
  // What the call does before the destroy is not searched, so only constants count there.
  if (frame) {
    Place value = places_.of_value({destroy.operand(), frame});
    while (value.is_let && value.object) value = Place(*value.object);
    return value.is_let || (value.root == Place::Root::Value && is_kept_alive(value, position));
  }
  // In a loop the question may lead back to itself, and is then answered with no.
  if (!has_other_owner_.try_emplace(&destroy, false).second) return has_other_owner_[&destroy];
  const bool answer = is_kept_alive(places_.of_value({destroy.operand()}), position);
  return has_other_owner_[&destroy] = answer;
}

bool Effects::is_kept_alive(const Place& value, const Instruction* until) {
  if (value.root == Place::Root::Value) {
    const auto [owner, frame] = value.base;
    return convention_of(owner) == Convention::Guaranteed ||
           (!frame && until->next() && live_name(owner, until->next()));
  }
  if (value.root == Place::Root::Unknown || value.root == Place::Root::Captured ||
      value.read_by->has("take") || value.read_by->is_apply()) {
    return false;
  }
  return is_unchanged(value, until) && (!value.object || is_kept_alive(*value.object, until));
}

}  // namespace whittle::sil::owners
