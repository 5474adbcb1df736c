#include "sil/opt/owners/trace.h"

#include <algorithm>
#include <functional>

#include "sil/ir/control_flow.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/memory.h"

namespace whittle::sil::owners {
namespace {

constexpr int kMaxHops = 64;

Steps joined(Steps first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Steps steps_after(const Steps& steps, size_t count) {
  return {steps.begin() + static_cast<ptrdiff_t>(count), steps.end()};
}

/// The call whose direct result this is, or null.
Instruction* call_returning(const Value* value) {
  if (value->definition()) return value->defined_by(Op::apply);
  const Block* from = value->block()->single_predecessor();
  return from && from->terminator()->is(Op::try_apply) ? from->terminator() : nullptr;
}

/// Whether `chosen` unwraps the Optional that a place lies in, and the others run only if it is
/// nil, as in `x ?? y`.
bool is_unwrapping_arm(const Block* chosen, const std::vector<Instruction*>& arms,
                       const Place& place) {
  const Block* from = chosen->single_predecessor();
  if (!from || from->successors().size() != 2) return false;
  const Instruction* test = from->terminator();
  const Block* other = from->successors()[from->successors().front() == chosen ? 1 : 0];
  const auto unwraps = [&](const Step& step) {
    if (!step.is_optional() || step.origin->block() != chosen) return false;
    return test->is(Op::switch_enum)
               ? step.origin == chosen->first() && step.origin->op != Op::unchecked_enum_data
               : test->is(Op::switch_enum_addr) && step.origin->operand() == test->operand();
  };
  return std::ranges::any_of(place.steps, unwraps) &&
         std::ranges::all_of(arms, [&](const Instruction* arm) {
           return arm->block() == chosen ||
                  other->function().control_flow().dominates(other, arm->block());
         });
}

class Tracer {
 public:
  Tracer(Effects& effects, Instruction* position,
         const std::unordered_set<const Instruction*>& in_place)
      : effects_(effects), places_(effects.places()), position_(position), in_place_(in_place) {}

  Owners run(const Place& start) {
    const Use detached = places_.detached;
    start_ = start;
    if (!detached.user) {
      follow_writes(start, position_, nullptr, false);
    } else if (may_be_address(detached)) {
      follow_memory({detached.value()}, position_, start.steps);
    } else {
      follow_value({detached.value()}, start.steps);
    }
    return std::move(found_);
  }

 private:
  void follow_value(FrameValue at, const Steps& steps) {
    at = places_.bound(at);
    const auto [value, frame] = at;
    if (++hops_ > kMaxHops || value->is_undef()) return;
    const bool is_parameter = value->is_function_argument();
    if (!frame && (is_parameter || value->ownership == Ownership::Owned || opens_scope(value)))
      note_value(value, steps);
    Instruction* definition = value->definition();
    if (is_parameter) {
      if (!frame) found_.parameter = {value, steps};
    } else if (const auto part = Places::projection(at)) {
      follow_value({part->second, frame}, joined({part->first}, steps));
    } else if (Instruction* call = call_returning(value)) {
      if (const auto [exit, callee] = enter(*call, frame); exit)
        follow_value({exit->operand(), callee}, steps);
    } else if (definition) {
      follow_definition(*definition, frame, steps);
    } else if (value->is_phi()) {
      std::vector<Instruction*> branches;
      for (const Block* from : value->block()->predecessors())
        branches.push_back(from->terminator());
      follow_first(branches, [&](const Instruction* branch) {
        follow_value({branch->operand(at.value->index()), at.frame}, steps);
      });
    }
  }

  /// swiftc forwards a stored value to later loads, so its copies and stores are owners too.
  void note_value(Value* value, const Steps& steps) {
    if (std::ranges::count(found_.values, value, &Holder::value) > 0) return;
    found_.values.push_back({value, steps});
    for (const Use use : value->uses()) {
      Instruction* user = use.user;
      if (!precedes(user, position_)) continue;
      if (user->is(Op::copy_value) || user->is(Op::move_value)) note_value(user->result(), steps);
      if (!user->is(Op::store) || use.index != 0) continue;
      Place place = places_.of_address({user->destination()}).then(steps);
      place.read_by = user;
      if (!places_.may_overlap(place, start_) && effects_.is_unchanged(place, position_))
        note_place(place);
    }
  }

  void note_place(const Place& place) {
    const auto is_same = [&](const Place& other) { return effects_.contains(other, place); };
    if (std::ranges::none_of(found_.places, is_same)) found_.places.push_back(place);
    if (place.root == Place::Root::Argument && !place.base.frame &&
        place.base.value->is_function_argument()) {
      found_.parameter = {place.base.value, place.steps};
    }
  }

  void follow_definition(Instruction& definition, const Frame* frame, const Steps& steps) {
    switch (definition.op) {
      case Op::copy_value:
      case Op::move_value:
      case Op::begin_borrow: follow_value({definition.operand(), frame}, steps); break;
      case Op::load:
      case Op::load_borrow: follow_memory({definition.operand(), frame}, &definition, steps); break;
      case Op::enum_:
        if (!steps.empty() && steps.front().name == definition.member())
          follow_value({definition.operand(), frame}, steps_after(steps, 1));
        break;
      default: break;
    }
  }

  /// The `return` of the callee, and its frame.
  std::pair<Instruction*, const Frame*> enter(Instruction& call, const Frame* frame) {
    if (!frame && in_place_.contains(&call)) {
      found_.is_updated_in_place = true;
      return {};
    }
    const Frame* callee = places_.enter(call, frame);
    return {callee ? only_return(*callee->callee) : nullptr, callee};
  }

  void follow_memory(FrameValue address, Instruction* reader, const Steps& steps) {
    if (++hops_ > kMaxHops) return;
    Place place = places_.of_address(address).then(steps);
    place.read_by = reader;
    place.read_in = address.frame;
    const bool is_borrowed = note_scopes(places_.bound(address), steps);
    const bool is_holder = !is_borrowed && !reader->has("take") && still_holds(place);
    if (is_holder) note_place(place);
    if (place.root == Place::Root::Local) follow_writes(place, reader, address.frame, is_holder);
  }

  /// Returns whether the address only borrows its contents.
  bool note_scopes(FrameValue address, const Steps& steps) {
    Value* value = address.value;
    while (Instruction* definition = value->definition()) {
      const bool is_borrow = definition->is(Op::store_borrow);
      const bool is_read = definition->is(Op::begin_access) && definition->has("read");
      if (!address.frame && (is_borrow || is_read)) found_.values.push_back({value, steps});
      if (is_borrow) return true;
      if (!definition->is(Op::begin_access) && !is_field_address(*definition)) break;
      value = definition->operand();
    }
    return false;
  }

  bool still_holds(Place place) {
    if (place.read_by == position_) return true;
    // A lazy getter writes what it returns. Then the place may be unset, which does no harm.
    const bool is_plain = place.root == Place::Root::Property &&
                          std::ranges::none_of(place.steps, &Step::is_subscript);
    if (effects_.is_unchanged(place, position_)) return true;
    if (!is_plain || !place.read_in) return false;
    place.read_by = position_of(place.read_by, place.read_in);
    place.read_in = nullptr;
    found_.is_certain = false;
    return effects_.is_unchanged(place, position_);
  }

  /// The last writes on the paths to `reader`, with null for the function's entry.
  std::vector<Instruction*> last_writes(const Place& place, Instruction* reader,
                                        const Frame* frame) {
    std::vector<Instruction*> writes;
    std::unordered_set<const Block*> seen;
    std::vector<std::pair<const Block*, Instruction*>> pending = {
        {reader->block(), reader->previous()}};
    size_t visited = 0;
    while (!pending.empty()) {
      auto [block, at] = pending.back();
      pending.pop_back();
      for (; at && at != place.base.value->definition(); at = at->previous()) {
        if (++visited > kMaxVisited) return {};
        if (effects_.may_access(*at, frame, place, Effects::Kind::Write)) break;
      }
      if ((at || block->is_entry()) && std::ranges::count(writes, at) == 0) writes.push_back(at);
      if (at) continue;
      for (const Block* from : block->predecessors()) {
        if (seen.insert(from).second) pending.emplace_back(from, from->terminator());
      }
    }
    return writes;
  }

  /// A variable that keeps its value is often written in a loop, and then the trace ends at it.
  void follow_writes(const Place& place, Instruction* reader, const Frame* frame, bool is_holder) {
    const std::vector<Instruction*> writes = last_writes(place, reader, frame);
    if (frame && writes == std::vector<Instruction*>{nullptr}) {
      follow_writes(place, frame->call, frame->parent, is_holder);
      return;
    }
    const bool are_whole = std::ranges::all_of(writes, [&](const Instruction* write) {
      return write && written_prefix(*write, frame, place);
    });
    if (!are_whole || (is_holder && writes.size() > 1)) return;
    follow_first(writes, [&](Instruction* write) { follow_write(*write, frame, place); });
  }

  /// How many steps of the place lead to what the instruction replaces as a whole.
  std::optional<size_t> written_prefix(const Instruction& write, const Frame* frame,
                                       const Place& place) {
    Value* destination = nullptr;
    if (write.is(Op::store) || write.is(Op::store_borrow) || write.is(Op::copy_addr)) {
      destination = write.destination();
    } else if (is_call(write) && !write.arguments().empty() &&
               write.parameter_of(1).convention == Convention::Out) {
      destination = write.arguments().front();
    }
    if (!destination) return std::nullopt;
    const Place written = places_.of_address({destination, frame});
    return effects_.contains(written, place) ? std::optional(written.steps.size()) : std::nullopt;
  }

  void follow_write(Instruction& write, const Frame* frame, const Place& place) {
    if (++hops_ > kMaxHops) return;
    const Steps rest = steps_after(place.steps, written_prefix(write, frame, place).value_or(0));
    const Operation operation = operation_of(write);
    if (write.is(Op::copy_addr)) {
      follow_memory({write.source(), frame}, &write, rest);
    } else if (!is_call(write)) {
      follow_value({write.source(), frame}, rest);
    } else if (operation == Operation::GetElement || operation == Operation::GetEntry ||
               operation == Operation::GetDefault) {
      follow_value({write.arguments().back(), frame},
                   joined(places_.subscript_steps(write, frame), rest));
    } else if (const auto [exit, callee] = enter(write, frame); exit) {
      follow_writes(place, exit, callee, false);
    }
  }

  /// Takes the first of the arms that leads to a source.
  void follow_first(const std::vector<Instruction*>& arms,
                    const std::function<void(Instruction*)>& follow) {
    if (arms.size() == 1) {
      follow(arms.front());
      return;
    }
    const Owners before = found_;
    for (Instruction* arm : arms) {
      follow(arm);
      if (found_.places.size() > before.places.size()) {
        found_.is_certain &= std::ranges::all_of(
            found_.places.begin() + std::ssize(before.places), found_.places.end(),
            [&](const Place& place) { return is_unwrapping_arm(arm->block(), arms, place); });
        return;
      }
      found_ = before;
    }
  }

  Effects& effects_;
  Places& places_;
  Instruction* position_;
  const std::unordered_set<const Instruction*>& in_place_;
  Place start_;
  Owners found_;
  int hops_ = 0;
};

}  // namespace

Owners find_owners(Effects& effects, const Place& start, Instruction* position,
                   const std::unordered_set<const Instruction*>& in_place) {
  return Tracer(effects, position, in_place).run(start);
}

}  // namespace whittle::sil::owners
