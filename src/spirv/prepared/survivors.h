#pragma once

#include <memory>

#include "spirv/flag_values.h"
#include "spirv/prepared/outline.h"

namespace whittle::spirv {

/// A new module with only the code that can run, and matters, with these constants, and with the
/// declarations that this code needs. Code has their values, but declarations that depend on them
/// are left to `specialize`.
///
/// It starts from the effects that are reached and follows their operands, so it never looks at
/// most of what it leaves out. Only a few bytes are cleared for each instruction of the whole
/// module.
std::unique_ptr<Module> copy_survivors(const Outline& outline, const SpecValues& constants,
                                       uint32_t least_room);

}  // namespace whittle::spirv
