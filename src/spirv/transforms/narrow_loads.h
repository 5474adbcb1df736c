#pragma once

// Loads only the parts of a composite that are used.
//
//   extract (load p), 2   =>   load (chain p, 2)
//
// The narrow loads stand where the wide one stood, so they see the same memory.

#include "spirv/analysis/users.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Narrows a load where that saves instructions, or where a small share of a large composite is
/// used. The wide load is left for dead-code removal.
bool narrow_loads(const Context& context, Function& function);

/// Narrows the loads of structs and arrays in uniforms and inputs of which less than `share` is
/// used.
void reduce_load_sizes(const Context& context, Function& function, double share);

/// Whether `load` is a plain Load that has users, and only extracts among them.
bool is_only_extracted_from(const Module& module, const Users& users, Id load);
/// Narrows such a load, and erases it.
void load_parts(Module& module, Id load, std::span<const Id> extracts);

}  // namespace whittle::spirv
