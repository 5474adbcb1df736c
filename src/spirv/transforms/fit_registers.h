#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Keeps the module within a budget of registers: what its peak would be if each value were
/// computed where it is used, or what every GPU has to spare if that is more. Where hoisted values
/// push a point over that, the ones that are held longest sink back to their uses.
///
///   t = a * 2;  if c { use t };  loop { … };  if d { use t }
///     =>   if c { use a * 2 };  loop { … };  if d { use a * 2 }
///
/// The walk cannot know the peak, as it has not seen the rest of the function. So it hoists freely,
/// and this comes last. A callee has what its callers leave at their calls, since drivers inline.
void fit_registers(Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
