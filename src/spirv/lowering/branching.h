#pragma once

// What the passes share that repeat an instruction in a branch, once for each resource or index
// that it may get.

#include <functional>
#include <optional>

#include "spirv/context.h"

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

// A local variable can be promoted only once all indices into it are constants.

struct DynamicStep {
  uint32_t position;  ///< In the path.
  uint32_t length;    ///< Of the array.
};

/// The first index on the way to `pointer` that is not a constant within its array. The search
/// ends at a type for which `matters` is false.
std::optional<DynamicStep> find_dynamic_step(const Module& module, Id pointer,
                                             const std::function<bool(Id)>& matters);

/// Repeats a load or store for each value of the index. Returns false if that takes too much code.
///
///   x = a[i]   =>   x = a[0];  if i == 1 { x = a[1] }
bool spell_out_index(Context& context, Function& function, Id id, DynamicStep step);

}  // namespace whittle::spirv
