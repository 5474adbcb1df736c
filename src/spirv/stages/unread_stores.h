#pragma once

// What passes between stages without locations. Its declarations stay, and only stores go.

#include "spirv/stages/stage.h"

namespace whittle::spirv {

/// Removes the stores to Position, PointSize, ClipDistance and CullDistance that neither stage
/// reads. Fixed function reads these only from the last stage before the rasterizer, so the
/// consumer must not be the fragment stage.
void remove_unread_built_ins(ShaderStage& producer, const ShaderStage& consumer);

/// Removes the stores to the members of a task's payload that neither stage reads.
void remove_unread_payload(ShaderStage& task, const ShaderStage& mesh);

/// Throws an Error that names both types if the mesh stage's payload is not the task's.
void check_payload(const ShaderStage& task, const ShaderStage& mesh);

}  // namespace whittle::spirv
