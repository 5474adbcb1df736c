#pragma once

#include <optional>
#include <vector>

#include "sil/ir/function.h"

namespace whittle::sil::owners {

/// Bounds each search, so that a function's size does not make the pass quadratic.
inline constexpr size_t kMaxVisited = 4000;

/// Whether `first` has run on every path to `second`, which is another instruction.
bool precedes(const Instruction* first, const Instruction* second);

/// The instructions that may run after the latest `first` and before `second`. Gives nothing
/// unless `first` precedes `second`, or if there are too many.
std::optional<std::vector<Instruction*>> instructions_between(const Instruction* first,
                                                              const Instruction* second);

/// Whether nothing but releases lies between the instruction and an `unreachable`, as after a
/// `rethrows` call whose closure does not throw.
bool is_never_run(const Instruction* instruction);

/// Whether the value is owned or borrowed, in its own right, just before `position`.
bool is_alive(Value* value, Instruction* position);

/// The value, or what it has been moved to, whichever is alive there; or null.
Value* live_name(Value* value, Instruction* position);

}  // namespace whittle::sil::owners
