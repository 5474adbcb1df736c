#pragma once

// Optimizes what passes from one stage of a graphics pipeline to the next.
//
//   out vec4 a = (x, y, 1, x)       out vec2 a = (x, y)
//   out float b = fog()        =>
//   in a, b;  use(a)                in a;  use(a.x, a.y, 1, a.x)
//
// The two stages are only ever used together, so no one else can see their varyings, but for
// transform feedback and the other invocations of a tessellation-control or mesh shader.

#include "spirv/stages/stage.h"

namespace whittle::spirv {

/// Throws an Error that names the location and both types if an output and an input disagree. An
/// input that has no output is no fault yet, since optimizing may show that it is never read.
void check_stages_match(ShaderStage& producer, ShaderStage& consumer);

enum class Linking : uint8_t { Simplify, Pack };

struct LinkChanges {
  bool has_changed_producer = false;
  bool has_changed_consumer = false;
  /// The locations of one stage overlap or cannot be told, so none was matched or changed.
  bool has_skipped_varyings = false;
};

/// Leaves work for -O in the stages that it changes, after which it may find more. Throws an Error
/// if the stages do not match.
LinkChanges link_stages(ShaderStage& producer, ShaderStage& consumer, Linking linking);

}  // namespace whittle::spirv
