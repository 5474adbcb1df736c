#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Keeps an output that is written in several steps in a local variable, where it can
/// be promoted. Each return stores it.
///
///   out = a;  out.x = b;  return   =>   v = out;  v = a;  v.x = b;  out = v;  return
///
/// The first load is dead unless some path leaves a lane unwritten, and that lane then stays as it
/// was. Only for stages in which nothing sees an output before the invocation ends.
bool localize_outputs(const Context& context, Function& function);

}  // namespace whittle::spirv
