#include "sil/opt/copy_reasons.h"

#include <fmt/core.h>

#include "sil/ir/module.h"
#include "sil/opt/borrow_copies.h"
#include "sil/opt/passes.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil {
namespace {

std::string place_of(const Instruction* at) {
  return at && at->location ? fmt::format(" at line {}", at->location.line) : "";
}

std::string callee_name(const Instruction& call) {
  if (const Function* callee = call.direct_callee()) {
    return std::string(callee->display_name.empty() ? callee->name : callee->display_name);
  }
  const Instruction* method = call.callee()->definition();
  return method && !method->member().empty() ? std::string(method->member()) : "a closure";
}

/// An instruction in the words of the source.
std::string name_of(const Instruction* at) {
  if (!at) return "the code";
  if (at->is_apply() && !at->is(Op::partial_apply))
    return "the call of " + callee_name(*at) + place_of(at);
  std::string_view name;
  switch (at->op) {
    case Op::store:
    case Op::copy_addr: name = "the assignment"; break;
    case Op::destroy_value:
    case Op::destroy_addr: name = "a release"; break;
    case Op::begin_access: name = "another access"; break;
    case Op::br: name = "the branch"; break;
    default: return fmt::format("`{}`{}", info(at->op).name, place_of(at));
  }
  return std::string(name) + place_of(at);
}

/// How the copy comes to be needed, in the part of a sentence that goes on with the source.
CopyReason explain_consumer(const Instruction& at) {
  switch (at.op) {
    case Op::return_: return {"returned", "it is returned" + place_of(&at)};
    case Op::throw_: return {"returned", "it is thrown" + place_of(&at)};
    case Op::store: return {"stored", "it is stored" + place_of(&at)};
    case Op::partial_apply: return {"captured", "an escaping closure captures it" + place_of(&at)};
    default: return {"consumed", name_of(&at) + " takes ownership of it"};
  }
}

std::string_view source_of(const Instruction& copy) {
  if (!copy.is(Op::copy_value)) return "the memory keeps its own reference";
  switch (copy.operand()->ownership) {
    case Ownership::Owned: return "the original must live on";
    case Ownership::None: return "the original is a constant";
    default: return "the original is only borrowed";
  }
}

CopyReason explain_memory_copy(const Instruction& copy) {
  const Value* base = AccessPath(copy.destination()).base;
  if (convention_of(base) == Convention::Out) {
    return {"returned", "it is returned through memory, and the original stays where it is"};
  }
  if (!base->defined_by(Op::alloc_stack))
    return {"stored", "it is stored, and the original stays where it is"};
  for (const Use write : writes_through(copy.destination())) {
    if (write.user->is_apply()) {
      return {"consumed",
              name_of(write.user) + " takes or changes it, and the original stays where it is"};
    }
  }
  return {"temporary", "it fills a temporary or a variable in memory that could not be forwarded"};
}

}  // namespace

CopyReason explain_copy(Instruction& copy) {
  if (!is_optimizable(copy.function()))
    return {"not-optimized", "its function is excluded from optimization"};
  if (copy.is(Op::explicit_copy_value) || copy.is(Op::explicit_copy_addr)) {
    return {"explicit", "the source asks for it with `copy`"};
  }
  if (copy.is(Op::copy_addr)) return explain_memory_copy(copy);
  const auto [kind, at] = obstacle_to_borrowing(copy);
  switch (kind) {
    case Obstacle::Kind::Consumed: {
      CopyReason reason = explain_consumer(*at);
      reason.text.append(", and ").append(source_of(copy));
      return reason;
    }
    case Obstacle::Kind::SourceEnds:
      return {"outlives-source",
              "it is still needed after " + name_of(at) + " has ended what it came from"};
    case Obstacle::Kind::MemoryChanges:
      return {"memory-may-change", name_of(at) + " may overwrite the original while it is needed"};
    case Obstacle::Kind::JoinsOwned:
      return {"joins-owned", name_of(at) + " merges it with a value that must be owned"};
    case Obstacle::Kind::UnownedSource:
      return {"unowned-source", "nothing is known to keep the original alive"};
    case Obstacle::Kind::NotUnderstood:
      return {"not-understood", "Whittle cannot tell what " + name_of(at) + " does with it"};
    case Obstacle::Kind::None: break;
  }
  return {"removable", "nothing: another run of --borrow-loads would remove it"};
}

}  // namespace whittle::sil
