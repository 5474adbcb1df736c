#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

void switch_descriptor_set(Module& module, uint32_t from, uint32_t to);

/// Raises bindings until no entry point uses two variables at one. Their order stays, and a
/// sampler gives way to the image that it shares a binding with.
///
///   image 0, sampler 0, buffer 1   =>   image 0, sampler 1, buffer 2
void resolve_binding_conflicts(Module& module);

}  // namespace whittle::spirv
