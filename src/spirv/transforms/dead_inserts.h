#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Removes each insert into a vector, matrix, array or struct whose part nothing reads.
///
///   a = insert x, v, 0;  b = insert y, a, 0   =>   b = insert y, v, 0
///
/// Any use but an extract, a further insert or a phi reads every part.
void remove_dead_inserts(Context& context, Function& function);

}  // namespace whittle::spirv
