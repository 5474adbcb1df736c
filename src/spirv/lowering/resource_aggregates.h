#pragma once

#include "spirv/context.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {

/// Rewrites what keeps a struct or array of resources in one piece, so that splitting and promotion
/// can then take it apart: phis and selects become variables, copies and loads from descriptors go
/// member by member, and a variable index into a local array becomes a test for each element.
///
///   x = a[i]   =>   x = a[0];  if i == 1 { x = a[1] };  if i == 2 { x = a[2] }
bool rewrite_resource_aggregates(Context& context, const ResourceTypes& types, Function& function);

/// The first index of `pointer` that is no constant and picks from a local array of resources.
Id dynamic_resource_index(const Module& module, const ResourceTypes& types, Id pointer);

/// A pointer to where `value` was loaded from, whole or as a part of something; or none. A new
/// access chain goes before `position`.
Id place_of_loaded(Module& module, Id position, Id value);

}  // namespace whittle::spirv
