#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Reads a local copy from its source, if that is read-only memory or a local variable that is not
/// written again. Makes a copy of a constant the variable's initializer.
///
///   store t, (load u);  load (chain t, i)   =>   load (chain u, i)
///
/// The stored value may have been taken apart and put together again, by constructs or by inserts.
/// Every store to the variable puts a part of the source in the same part of the copy, so any part
/// holds the source's value or is undefined. A descriptor is read only where the source certainly
/// read that part of it before.
bool propagate_copies(const Context& context, Function& function);

}  // namespace whittle::spirv
