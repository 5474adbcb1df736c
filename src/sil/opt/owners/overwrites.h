#pragma once

#include "sil/opt/owners/effects.h"

namespace whittle::sil::owners {

/// Whether every path from before `position` overwrites the place, or traps, before anything can
/// read it. An `@in_guaranteed` parameter need only stay unread, for a caller that gives it up.
///
/// With `has_objects` the paths must also release nothing that could hold the container's
/// elements. The mutated copy then keeps each alive for as long as the place would have.
bool is_overwritten(Effects& effects, const Place& place, Instruction* position, bool has_objects);

/// Whether the instruction may release, or hand to others, a value that holds objects and that was
/// made or mutated since `position`.
bool may_release_objects(Places& places, Instruction& instruction, const Frame* frame,
                         const Instruction* position);

}  // namespace whittle::sil::owners
