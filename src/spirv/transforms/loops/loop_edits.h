#pragma once

// The edits that the transforms of loops share.

#include <functional>

#include "spirv/context.h"

namespace whittle::spirv {

/// The loops of a function that `is_wanted` accepts, none inside another. Inner ones are asked
/// first, and only those with few levels in them, since each question takes time for a whole loop.
/// None where a value that leaves a region could not pass through a temporary.
std::vector<Id> choose_loops(const Module& module, const Function& function,
                             const std::function<bool(Id loop)>& is_wanted);

using LoopEdit = std::function<void(Function&)>;

/// In each round, chooses the loops for which `plan` gives an edit, and runs those edits. By then
/// all that a loop carries from trip to trip or leaves behind passes through temporaries, so it can
/// be copied. Returns whether there was any edit.
bool edit_loops(const Context& context, uint32_t max_rounds,
                const std::function<LoopEdit(Id loop)>& plan);

/// Replaces the phis of the loop's three labels with temporaries.
void demote_loop_phis(Module& module, Function& function, Id loop);

/// Puts a copy of what stands from `first` up to `after` before `first`. Returns where it starts.
Id copy_before(Module& module, Id first, Id after);
inline Id copy_loop(Module& module, Id loop) {
  return copy_before(module, loop, module.next(module[loop].link()));
}

/// Removes the hints that speak of the number of trips or of dependences between them.
void forget_trip_hints(Module& module, Id loop);

}  // namespace whittle::spirv
