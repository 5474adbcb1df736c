#pragma once

#include <optional>
#include <vector>

#include "sil/opt/owners/trace.h"

namespace whittle::sil::owners {

/// Those of `holders` that are alive before `position`, if none of them is used from there on,
/// except by the operand that `Places::detached` names and by glances. Each can then end before
/// that point.
///
/// `working_copy` is the stack slot that is mutated, or null.
std::optional<std::vector<Value*>> find_idle_holders(Places& places,
                                                     const std::vector<Holder>& holders,
                                                     Instruction* position, Type container,
                                                     const Value* working_copy);

/// Moves the ends of a value or a scope that lie after `position` up to its last uses, and
/// its glances up to its definition.
void end_before(Value* value, Instruction* position);

}  // namespace whittle::sil::owners
