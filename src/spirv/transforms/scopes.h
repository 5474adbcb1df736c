#pragma once

// Inlining and unrolling make Scopes whose exits stand anywhere. These bring them into a form that
// SPIR-V has.

#include "spirv/context.h"

namespace whittle::spirv {

/// The most levels by which `structure_scope` makes the code in a Scope nest deeper.
inline constexpr uint32_t kMaxLevelsAddedByStructuring = 20;

/// Turns the few early exits of a Scope into if and else, which leaves it only its last exit.
///
///   scope { if c { a; exit }  b }   =>   scope { if c { a } else { b } }
///
/// The same invocations run `b` together either way: the others have left. It declines where
/// the code, with the `outer_levels` around the Scope, might nest deeper than SPIR-V allows.
bool structure_scope(Module& module, Function& function, Id scope, uint32_t outer_levels = 0);
bool structure_scopes(const Context& context, Function& function);

/// Fixes the outcome of an If. The next `simplify` prunes it, whatever its settings.
void decide_branch(Module& module, Id opener, bool outcome);

/// False if the function's only return is its last instruction.
bool has_early_return(const Module& module, const Function& function);

/// Leaves the function one return, as its last instruction. Returns whether it changed. A
/// function that nests as deep as SPIR-V allows has no room for the Scope, and stays as it is.
bool merge_returns(const Context& context, Function& function);

}  // namespace whittle::spirv
