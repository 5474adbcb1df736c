#pragma once

#include "spirv/context.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {

/// Rewrites each instruction that uses a resource which is chosen at run time, or a texel offset
/// which is chosen among constants. Among the elements of one array, the index is chosen instead:
///
///   sample (phi t[0], t[2])   =>   sample t[phi 0, 2]
///
/// Among other candidates, the instruction is repeated for each in a branch:
///
///   sample (phi a, b)   =>   if (phi 0, 1) == 0 { sample a } else { sample b }
///
/// Only the chosen resource is accessed. Where the choice may diverge, the index is NonUniform, and
/// an instruction that depends on its neighbours' running it too never moves into the branch.
///
/// An OpImageTexelPointer into a local copy of an image, which `isolate_texel_pointers` has
/// prepared, counts as a use of the image that was copied.
bool lower_choices(Context& context, const ResourceTypes& types, Function& function);

/// Gives each OpImageTexelPointer into a local copy of an image a variable of its own, which is
/// stored just before it. The copy is then only loaded and stored, and can be promoted.
void isolate_texel_pointers(Module& module, const ResourceTypes& types, Function& function);

}  // namespace whittle::spirv
