#pragma once

#include "sil/ir/function.h"

/// The opcode table, resolved for one operand or one instruction.
namespace whittle::sil {

/// Never Forward or Call.
OperandUse operand_use(Use use);

/// Whether the use ends the lifetime of an owned value or a borrow scope.
constexpr bool ends_lifetime(OperandUse use) {
  return use == OperandUse::Destroy || use == OperandUse::Consume || use == OperandUse::Move ||
         use == OperandUse::EndBorrow || use == OperandUse::Reborrow;
}

/// Whether a value of this ownership may be used so.
bool accepts(OperandUse use, Ownership ownership);

/// The ownership that a forwarding instruction passes from its operands to its results.
Ownership forwarded_ownership(const Instruction& instruction);

/// The values that a Move or Project use passes its operand on to: the results of the user, the
/// arguments of a terminator's successors, or a phi. Those without ownership are left out.
std::vector<Value*> forwarded_values(Use use);

/// The table's effect, refined by attributes and by a builtin's name.
Effect effect_of(const Instruction& instruction);

/// Whether the instruction copies a value that may not be trivial, in a register or in memory.
bool is_copy(const Instruction& instruction);

/// Whether the instruction takes a place on the stack that must be freed in reverse order.
bool allocates_stack(const Instruction& instruction);
bool deallocates_stack(const Instruction& instruction);

}  // namespace whittle::sil
