#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// An import may have become a variable of a later module. This moves each global that uses such a
/// variable, even through other globals, to after it.
///
///   p = Variable &x; x = Variable   =>   x = Variable; p = Variable &x
///
/// Nothing moves up, so what may be used before its definition, such as a pointer type, still can.
/// Operands must be resolved. Throws an Error if initializers need each other.
void order_globals(Module& module);

}  // namespace whittle::spirv
