#pragma once

#include <cstdint>
#include <set>

namespace whittle::spirv {

class Module;

/// What a stage needs from the stage before it.
struct LiveInputs {
  std::set<uint32_t> locations;
  /// Of PointSize, ClipDistance and CullDistance; all other built-ins count as needed.
  std::set<uint32_t> built_ins;
};

LiveInputs find_live_inputs(Module& module);

/// Removes the stores to outputs that the next stage does not read, in a vertex, tessellation or
/// geometry shader. An output that the shader itself reads, or that is captured, keeps its stores.
void remove_dead_output_stores(Module& module, const LiveInputs& next_stage);

}  // namespace whittle::spirv
