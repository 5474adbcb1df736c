#pragma once

// A value that is made in a region may be used after it, until an edit gives the region another
// way out.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Passes each value that is made in one of `regions`, and used after it, through a temporary.
/// In a kernel the phis of any outer label that the regions exit to go through temporaries too, so
/// that those exits can be copied. Looks at what stands between `before` and `after`.
void demote_escaping_values(Module& module, Function& function, std::span<const Id> regions,
                            Id before, Id after);

/// False if the value can be neither chosen by a phi nor made again where it is used.
bool can_demote(const Module& module, const Inst& value);

/// Whether `can_demote` holds for each value that leaves a loop, switch or scope.
bool can_demote_escaping_values(const Module& module, const Function& function);

}  // namespace whittle::spirv
