#pragma once

#include <vector>

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Releases the second owner of a copy-on-write buffer before the mutation that would copy it.
///
///   var r = g[i]; r.append(x); g[i] = r   =>   var r = g[i]; g[i] = []; r.append(x); g[i] = r
///
/// That is safe because every path overwrites the owner before anything can read it.
///
/// Takes canonical SIL as swiftc prints it. Returns the functions that changed, and leaves all
/// others as they were. Those that it returns may call private functions that it has added, which
/// it returns too, and functions of the standard library that it has declared.
std::vector<Function*> remove_second_owners(Module& module, const PassOptions& options);

}  // namespace whittle::sil
