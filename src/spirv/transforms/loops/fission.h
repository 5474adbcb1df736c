#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Splits a counted loop that keeps more than `max_registers` values live.
///
///   for i { a(i);  b(i) }   =>   for i { a(i) }  for i { b(i) }
///
/// The halves share no value but those computed from the counter. Where they may touch the same
/// memory, their indices show that `a(i)` depends on no earlier trip of `b`.
bool split_loops(Context& context, uint32_t max_registers);

}  // namespace whittle::spirv
