#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Leaves each fragment shader one interlocked section that every invocation enters once. HLSL
/// front ends put one around each access.
///
///   begin; a; end;  if c { begin; b; end }   =>   begin;  a;  if c { b }  end
///
/// The one section holds all that the others held, so it only orders more.
void merge_interlocks(Module& module);

}  // namespace whittle::spirv
