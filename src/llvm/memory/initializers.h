#pragma once

// Reading from a constant that lies in memory, such as the initializer of a global.

#include "llvm/lattice.h"

namespace whittle::plugin {

/// What a load of `type` at one of the offsets gives. They all lie within the constant.
ValueSet load_from(llvm::Constant& constant, const Offsets& offsets, llvm::Type& type,
                   Lattice& lattice);

/// Lets the objects escape whose addresses lie in the `size` bytes from one of the offsets.
void escape_from(llvm::Constant& constant, const Offsets& offsets, int64_t size, Lattice& lattice);

}  // namespace whittle::plugin
