#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Works on a local variable itself where the code copies it to another and later copies it back,
/// as glslang does for an `inout` argument.
///
///   store t, (load v);  use t;  store v, (load t)   =>   use v
///
/// All uses of `t`, and none of `v`, stand between the two copies, and no exit leaves from there.
bool coalesce_copies(const Context& context, Function& function);

}  // namespace whittle::spirv
