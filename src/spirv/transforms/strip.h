#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes names, source text, lines and the debug instruction sets. A string stays if another
/// instruction, such as a debug printf, uses it.
void strip_debug_info(Module& module);

/// Removes the instruction sets whose names start with "NonSemantic.", which by definition change
/// no result, and the decorations that HLSL compilers add for reflection.
void strip_nonsemantic_info(Module& module);

/// The part of `strip_debug_info` that bears on optimization: it removes the debug instruction
/// sets, and leaves names and lines for messages. Returns whether there were any.
bool strip_debug_instructions(Module& module);

}  // namespace whittle::spirv
