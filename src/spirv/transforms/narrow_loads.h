#pragma once

#include "spirv/analysis/users.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Whether `load` is a plain Load that has users, and only extracts among them.
bool is_only_extracted_from(const Module& module, const Users& users, Id load);

/// Replaces such a load with one for each extract, in its place, so that they see the same memory.
///
///   extract (load p), 2   =>   load (chain p, 2)
void load_parts(Module& module, const Users& users, Id load);

/// Does so for the structs and arrays in uniforms and inputs of which less than `share` is used.
void reduce_load_sizes(const Context& context, double share);

}  // namespace whittle::spirv
