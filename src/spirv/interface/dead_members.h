#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes the struct members that no instruction selects.
///
///   struct { a, b, c };  chain p, 2   =>   struct { c };  chain p, 0
///
/// The others keep their offsets. A struct stays whole if another stage, the host or an instruction
/// that we do not follow could see all of it.
void remove_dead_members(Module& module);

}  // namespace whittle::spirv
