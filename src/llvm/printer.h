#pragma once

#include <llvm/Support/raw_ostream.h>

#include "llvm/module_values.h"

namespace whittle::plugin {

/// Lists each set that is not "anything", and the code that never runs.
void print_values(llvm::Module& module, ModuleValues& values, llvm::raw_ostream& out);

}  // namespace whittle::plugin
