#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Rewrites the uses of buffer references that SPIRV-Cross translates wrongly or not at all:
/// undefined ones, those that go round a loop, and loads through them that a store follows.
void prepare_buffer_references(Module& module);

}  // namespace whittle::spirv
