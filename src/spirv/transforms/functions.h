#pragma once

// Passes on how functions are called and how they end.

#include "spirv/context.h"

namespace whittle::spirv {

/// Merges the function's returns, unless it returns a pointer or handle, which no phi may choose.
void leave_one_return(Context& context, Function& function);

/// Removes the DontInline mark from these functions. Returns whether any had it.
bool allow_inlining(Module& module, Operands functions);
/// The same for all functions.
void remove_dont_inline(Module& module);

/// Moves each Kill and TerminateInvocation that a loop's continuing part can reach by calls into a
/// function of its own, so that its former function can be inlined there. Returns whether it
/// found one.
bool wrap_kills(Module& module);

/// Replaces each Unreachable in a loop, at which some drivers fail, with a return.
void avoid_unreachable_in_loops(Module& module);

/// Passes a copy in place of each access chain that is given for a local variable.
///
///   call f, (chain v, i)   =>   t = v[i];  call f, t;  v[i] = t
void pass_variables_to_calls(Module& module);

}  // namespace whittle::spirv
