#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

inline constexpr uint32_t kCheapToSpeculate = 2;
inline constexpr uint32_t kNeverSpeculate = 1U << 20;

/// Whether the variable may be read where the source does not read it. A descriptor may not: it
/// can be unbound wherever the source does not use it.
bool is_always_readable(const Module& module, Id variable);

/// Roughly the work that is wasted by running `inst` where the source did not, in simple
/// operations; kNeverSpeculate if that could do harm.
uint32_t speculation_cost(const Module& module, const Inst& inst);

/// Whether `inst` may need a value to be the same for all invocations that run it together: an
/// index into descriptors or push constants, or one of which a decoration promises that. Such a
/// value may be uniform in each arm of a branch, but not before or after it.
bool may_rely_on_uniformity(const Module& module, const Inst& inst);

/// Whether the instruction may give way to one that computes the same in another form. A device may
/// fuse the two forms differently with their neighbours, which exact float code would notice.
bool may_restructure(const Context& context, const Inst& inst);

/// True only if the value comes from constants, push constants and uniform buffers alone, within a
/// few steps.
bool is_same_for_all(const Module& module, Id value, uint32_t steps_left = 6);

/// The 32-bit registers that a GPU needs to hold a value. Conditions, pointers and handles live
/// elsewhere.
uint32_t registers_for(const Module& module, const Inst& value);

}  // namespace whittle::spirv
