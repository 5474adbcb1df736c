#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Joins neighbouring loops that count alike, if that keeps at most `max_registers` values live.
///
///   for i { a(i) }  for i { b(i) }   =>   for i { a(i);  b(i) }
///
/// Where both may touch the same memory, their indices show that `b(i)` depends on no later trip of
/// the first loop.
void fuse_loops(const Context& context, Function& function, uint32_t max_registers);

}  // namespace whittle::spirv
