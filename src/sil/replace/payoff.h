#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Whether the improved body of an unoptimized function saves enough at run time to be worth what
/// swiftc takes to read it, which is more than it took to compile the source.
bool pays_to_replace(Function& original, Function& improved);

}  // namespace whittle::sil
