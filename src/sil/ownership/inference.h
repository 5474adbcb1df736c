#pragma once

#include "sil/ir/function.h"

/// SIL text spells the types and ownership of block arguments, but of few results. These fill in
/// the rest, from the opcode table, call conventions and what is known of triviality.
namespace whittle::sil {

/// Tells the module's TypeTable what the function's spelled types reveal, as in `load [trivial]`.
void learn_triviality(Function& function);

/// For every result. Run it again after changing the ownership of values that are forwarded.
void infer_types_and_ownership(Function& function);

/// For the results of one instruction, whose operands are up to date.
void infer_results(Instruction& instruction);

}  // namespace whittle::sil
