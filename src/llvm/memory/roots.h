#pragma once

#include <llvm/IR/Module.h>

#include "llvm/memory/objects.h"

namespace whittle::plugin {

/// Lets the functions and globals escape that outside code can reach without being given them.
void escape_roots(llvm::Module& module, Objects& objects);

}  // namespace whittle::plugin
