#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Tests before a loop a condition that is made outside it, and gives each outcome a copy.
///
///   loop { if c { a } else { b } }   =>   if c { loop { a } } else { loop { b } }
///
/// Invocations that disagree on `c` then run different loops, so unless `c` is a specialization
/// constant the loop may hold nothing that depends on who else is active. The branch that is not
/// taken stays in each copy, on a constant, for the removal of dead branches.
bool unswitch_loops(Context& context);

}  // namespace whittle::spirv
