#pragma once

// What the passes share that repeat an instruction in a branch, once for each resource or index
// that it may get.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The most instructions between the choice of a resource and its use that are repeated.
inline constexpr size_t kMaxRepeatedSteps = 32;

/// Whether the instruction gives the same wherever it is repeated.
bool is_repeatable(const Module& module, const Inst& inst);

/// Copies `steps` before `user`, and makes the copies and `user` take copies as operands. Each step
/// comes after those that it uses. They all get `replacement` in place of `replaced`.
IdList repeat_steps(Module& module, Id user, Operands steps, Id replaced = {}, Id replacement = {});

/// Puts an If or Cases before `position`, with its End but no arms. Returns the opener.
Id emit_selection(Module& module, Id position, Op op, Id selector);
/// Adds an empty arm to such a region, and returns the arm's exit. The default case has no words.
Id add_arm(Module& module, Id opener, Operands case_words = {});
/// Puts `if condition { }` before `position`. Returns the exit of its first arm.
Id emit_empty_if(Module& module, Id position, Id condition);

/// Readies an instruction to move into a branch that only some invocations take. A sample gets its
/// level of detail from derivatives that are computed just before it, and so outside the branch:
///
///   sample t, at   =>   sample t, at, Grad (DPdx at), (DPdy at)
///
/// Vulkan defines the implicit level by the same derivatives. Returns false, and changes nothing,
/// for any other instruction that depends on its neighbours, such as a sample with a bias or a
/// call.
bool prepare_for_divergence(Module& module, Id id);

}  // namespace whittle::spirv
