#include "sil/opt/owners/overwrites.h"

#include <algorithm>
#include <unordered_set>

#include "sil/ir/control_flow.h"
#include "sil/ir/module.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil::owners {
namespace {

enum class Fate : uint8_t { Survives, Overwritten, Read };

/// Whether the only use of an indirect result is to destroy it.
bool is_discarded(const Value* result, const Instruction& call) {
  return result->defined_by(Op::alloc_stack) && std::ranges::all_of(result->uses(), [&](Use use) {
           const Instruction& user = *use.user;
           if (!user.is(Op::load))
             return &user == &call || user.is(Op::destroy_addr) || user.is(Op::dealloc_stack);
           return std::ranges::all_of(user.result()->uses(), [](Use loaded) {
             return loaded.user->is(Op::destroy_value) || loaded.user->is(Op::ignored_use);
           });
         });
}

/// How many of the place's steps a write must take for it to count.
///
/// It must go through each subscript, for emptying an element copies a shared container, and may
/// trap. And it must not destroy a value whose `deinit` would see the place.
size_t least_depth(const Place& place, const Module& module) {
  size_t depth = 0;
  for (size_t at = 0; at < place.steps.size(); ++at) {
    const Step& step = place.steps[at];
    if (step.is_of_tuple() || step.is_optional()) continue;
    const Declaration* owner = module.types.declaration(step.name.substr(0, step.name.rfind('.')));
    if (!owner || owner->is_noncopyable) depth = at + 1;
  }
  return depth;
}

class OverwriteSearch {
 public:
  OverwriteSearch(Effects& effects, const Place& place, Instruction* position, bool has_objects)
      : effects_(effects),
        places_(effects.places()),
        place_(place),
        position_(position),
        has_objects_(has_objects),
        least_depth_(least_depth(place, position->function().module())) {}

  bool run() {
    const Fate fate = search(position_, nullptr);
    if (convention_of(place_.base.value) == Convention::InGuaranteed)
      return fate != Fate::Read && least_depth_ == 0;
    return fate == Fate::Overwritten && has_write_;
  }

 private:
  Fate search(Instruction* start, const Frame* frame) {
    const ControlFlow& flow = start->function().control_flow();
    Fate fate = Fate::Overwritten;
    std::unordered_set<const Block*> seen;
    std::vector<Instruction*> pending = {start};
    while (!pending.empty()) {
      Instruction* at = pending.back();
      pending.pop_back();
      const Fate next = fate_of(*at, frame);
      if (next == Fate::Read || ++visited_ > kMaxVisited) return Fate::Read;
      if (next == Fate::Overwritten) continue;
      if (is_function_exit(*at)) fate = Fate::Survives;
      if (at->next()) pending.push_back(at->next());
      for (const Block* successor : at->successors()) {
        // On another trip of a loop, the same index or object may name another place.
        if (!frame && flow.dominates(successor, position_->block())) return Fate::Read;
        if (seen.insert(successor).second) pending.push_back(successor->first());
      }
    }
    return fate;
  }

  Fate fate_of(Instruction& instruction, const Frame* frame) {
    if (is_never_run(&instruction)) return Fate::Overwritten;
    if (overwrites(instruction, frame)) {
      has_write_ = true;
      return Fate::Overwritten;
    }
    const bool may_read =
        effects_.may_access(instruction, frame, place_, Effects::Kind::ReadOrWrite);
    if (!may_read && !(has_objects_ && may_release_objects(places_, instruction, frame, position_)))
      return Fate::Survives;
    // A setter touches the place, but may overwrite it first.
    const bool returns = instruction.is(Op::apply) || instruction.is(Op::try_apply);
    const Frame* callee = returns ? places_.enter(instruction, frame) : nullptr;
    return callee ? search(callee->callee->entry()->first(), callee) : Fate::Read;
  }

  bool covers(const Place& written) {
    return written.steps.size() >= least_depth_ && effects_.contains(written, place_);
  }

  bool overwrites(Instruction& instruction, const Frame* frame) {
    const auto place_of = [&](Value* address) { return places_.of_address({address, frame}); };
    switch (instruction.op) {
      case Op::copy_addr:
        if (places_.may_overlap(place_of(instruction.source()), place_)) return false;
        [[fallthrough]];
      case Op::store: return covers(place_of(instruction.destination()));
      case Op::destroy_addr: return covers(place_of(instruction.operand()));
      default: break;
    }
    const Operation operation = operation_of(instruction);
    const bool sets_entry = operation == Operation::SetEntry ||
                            (operation == Operation::UpdateEntry &&
                             is_discarded(instruction.arguments().front(), instruction));
    return sets_entry &&
           covers(place_of(instruction.arguments().back())
                      .then(places_.subscript_steps(instruction, frame))) &&
           !effects_.may_hashing_access(instruction, frame, place_);
  }

  Effects& effects_;
  Places& places_;
  const Place& place_;
  Instruction* position_;
  bool has_objects_;
  size_t least_depth_;
  bool has_write_ = false;
  size_t visited_ = 0;
};

bool is_class(Type type, const Module& module) {
  const Declaration* declared = module.types.declaration(type.name());
  return declared && declared->kind == Declaration::Kind::Class;
}

}  // namespace

bool is_overwritten(Effects& effects, const Place& place, Instruction* position, bool has_objects) {
  return OverwriteSearch(effects, place, position, has_objects).run();
}

bool may_release_objects(Places& places, Instruction& instruction, const Frame* frame,
                         const Instruction* position) {
  const Function& function = position->function();
  const auto has_objects = [&](Type type) {
    return !is_released_silently(outer_type(type.object(), frame), function);
  };
  switch (instruction.op) {
    case Op::destroy_value: {
      const Value* value = instruction.operand();
      const bool is_older =
          !frame && value->definition() && precedes(value->definition(), position);
      return !is_older && has_objects(value->type) && !is_class(value->type, function.module());
    }
    case Op::store:
    case Op::copy_addr: {
      if (instruction.has("trivial") || !has_objects(instruction.source()->type)) return false;
      const Place destination = places.of_address({instruction.destination(), frame});
      return !instruction.has("init") || !places.is_private(destination);
    }
    case Op::destroy_addr: return has_objects(instruction.operand()->type);
    case Op::end_apply:
    case Op::abort_apply: {
      Instruction* begin = instruction.operand()->definition();
      return !begin || may_release_objects(places, *begin, frame, position);
    }
    case Op::yield: return !frame;
    default: break;
  }
  if (!is_call(instruction)) return effect_of(instruction) == Effect::Any;
  const Operation operation = operation_of(instruction);
  if (keeps_elements(instruction) || operation == Operation::ModifyEntry) return false;
  for (uint32_t index = 1; index < instruction.operands().size(); ++index) {
    const Use use = {&instruction, index};
    const Convention convention = instruction.parameter_of(index).convention;
    const bool only_reads = convention == Convention::Unowned || convention == Convention::Out ||
                            convention == Convention::Guaranteed ||
                            convention == Convention::InGuaranteed;
    if (only_reads || !has_objects(parameter_type(use))) continue;
    const Frame* callee = places.enter(instruction, frame);
    return !callee || std::ranges::any_of(callee->callee->instructions(), [&](Instruction* inner) {
      return may_release_objects(places, *inner, callee, position);
    });
  }
  return false;
}

}  // namespace whittle::sil::owners
