#pragma once

#include "spirv/flag_values.h"

namespace whittle::spirv {

class Module;

LiveInputs find_live_inputs(Module& module);

/// Removes the stores to outputs that the next stage does not read, in a vertex, tessellation or
/// geometry shader. An output that the shader itself reads, or that is captured, keeps its stores.
void remove_dead_output_stores(Module& module, const LiveInputs& next_stage);

}  // namespace whittle::spirv
