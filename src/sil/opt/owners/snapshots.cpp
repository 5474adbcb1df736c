#include "sil/opt/owners/snapshots.h"

#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"
#include "sil/opt/release_timing.h"

namespace whittle::sil::owners {
namespace {

/// The library call that has cut the value out of an array, or null.
Instruction* slicing_call(Value* value) {
  if (value->type.name() != "ArraySlice") return nullptr;
  Instruction* source = underlying_value(value)->definition();
  if (source && source->is(Op::load) && source->has("take")) {
    const Value* slot = source->operand();
    source = nullptr;
    for (const Use use : slot->uses()) {
      if (use.user->is(Op::apply) &&
          use.user->parameter_of(use.index).convention == Convention::Out)
        source = use.user;
    }
  }
  const bool is_call = source && source->is(Op::apply) && !source->arguments().empty();
  return is_call && is_library_call(*source) ? source : nullptr;
}

Place source_of(Places& places, Value* value) {
  Instruction* call = slicing_call(value);
  if (!call) return places.of_value({value});
  const Use array = {call, static_cast<uint32_t>(call->operands().size() - 1)};
  return may_be_address(array) ? places.contents({array.value()}, call)
                               : places.of_value({array.value()});
}

}  // namespace

Snapshots::Snapshots(Effects& effects, Function& function) : effects_(effects) {
  for (Value* value : function.values()) {
    if (value->ownership != Ownership::Owned || !value->definition()) continue;
    Place source = source_of(effects.places(), value);
    if (source.read_by && !source.read_by->has("take"))
      snapshots_.push_back({value, std::move(source)});
  }
}

std::vector<Holder> Snapshots::sharing(const Place& place, Instruction* position) const {
  std::vector<Holder> holders;
  for (const auto& [value, source] : snapshots_) {
    if (!effects_.places().may_overlap(source, place) || !precedes(value->definition(), position) ||
        !is_alive(value, position) || !effects_.contains(source, place) ||
        !effects_.is_unchanged(source, position)) {
      continue;
    }
    holders.push_back({value, {place.steps.begin() + std::ssize(source.steps), place.steps.end()}});
  }
  return holders;
}

}  // namespace whittle::sil::owners
