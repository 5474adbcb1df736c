#include "sil/opt/owners/mutations.h"

#include <algorithm>

#include "sil/ir/scan.h"
#include "sil/opt/owners/consuming_calls.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/release_timing.h"

namespace whittle::sil::owners {
namespace {

Mutation::Kind kind_of(Convention convention) {
  if (convention == Convention::Inout) return Mutation::Kind::InPlace;
  return is_consuming(convention) ? Mutation::Kind::Consumed : Mutation::Kind::Borrowed;
}

/// Whether a callee whose body is not looked at is taken to mutate a container here.
bool is_mutated_by_unknown(Use use) {
  const Instruction& call = *use.user;
  const Convention convention = call.parameter_of(use.index).convention;
  switch (operation_of(call)) {
    case Operation::Swap: return false;
    case Operation::Merge: return use.index + 1 == call.operands().size();
    case Operation::Join: return use.index + 3 == call.operands().size();
    default: return convention == Convention::Inout;
  }
}

/// Whether the call can go to a copy of the callee that owns this operand.
bool can_hand_over(Use use, const Frame& frame) {
  const Instruction& call = *use.user;
  return !call.is(Op::begin_apply) && can_make_consuming(*frame.callee) &&
         frame.arguments.size() == call.arguments().size() &&
         frame.callee->type.text().find("@substituted") == npos &&
         frame.callee->signature().generic_names.size() == call.substitutions().size() &&
         frame.callee->signature().error.has_value() == call.is(Op::try_apply) &&
         std::ranges::all_of(call.successors(), &Block::single_predecessor) &&
         is_released_silently(parameter_type(use), call.function());
}

std::vector<Part> demanded_parts(Use use, const Frame& frame, const std::vector<Demand>& demands) {
  std::vector<Part> parts;
  for (const Demand& demand : demands) {
    if (demand.argument + 1 != use.index) continue;
    Part part = demand.part;
    part.type = outer_type(part.type, &frame);
    for (Step& step : part.steps) {
      for (Type& type : step.types) type = outer_type(type, &frame);
    }
    if (is_container(part.type, use.user->function())) parts.push_back(std::move(part));
  }
  return parts;
}

Type yielded_type(const Function& function) { return function.signature().yields.front().type; }

/// As does the `modify` accessor that swiftc makes of a getter and a setter. A transparent one has
/// been inlined where it is called.
bool yields_container(const Function& function) {
  const std::vector<Parameter>& yields = function.signature().yields;
  return yields.size() == 1 && yields.front().convention == Convention::Inout &&
         !function.has("transparent") && is_container(yielded_type(function), function);
}

}  // namespace

std::vector<Mutation> find_mutations(Function& function, const DemandsOf& demands_of) {
  std::vector<Mutation> mutations;
  Places places;
  for (Instruction* call : function.instructions()) {
    if (call->is(Op::yield) && yields_container(function))
      mutations.push_back({{call, 0}, Mutation::Kind::InPlace, {{{}, yielded_type(function)}}});
    if (!is_call(*call)) continue;
    const Frame* frame = places.enter(*call, nullptr);
    for (uint32_t index = 1; index < call->operands().size(); ++index) {
      const Use use = {call, index};
      Mutation mutation = {use, kind_of(call->parameter_of(index).convention)};
      if (frame) {
        mutation.callee = frame->callee;
        mutation.parts = demanded_parts(use, *frame, demands_of(*frame->callee));
        if (mutation.parts.empty()) continue;
        if (mutation.kind == Mutation::Kind::Borrowed && !can_hand_over(use, *frame)) continue;
      } else if (is_mutated_by_unknown(use) && is_container(parameter_type(use), function)) {
        mutation.parts = {{{}, parameter_type(use)}};
      } else {
        continue;
      }
      mutations.push_back(std::move(mutation));
    }
  }
  return mutations;
}

}  // namespace whittle::sil::owners
