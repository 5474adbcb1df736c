#pragma once

#include "check/interface.h"

namespace whittle::check {

/// A vertex shader, "main", that hands attribute 0 on as the position and attribute i + 1 as
/// varying i.
Words feeding_vertex_shader(std::span<const Slot> varyings);

/// The module with transform feedback declared for the outputs that `capture` has. Its code is
/// left as it is.
Words with_captured_outputs(const Shader& shader, const Capture& capture);

}  // namespace whittle::check
