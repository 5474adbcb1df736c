#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The position of an image instruction's mask of image operands, or zero if it has none.
uint32_t image_mask_position(const Inst& inst);

/// The position of an image instruction's Offset operand, or zero if it has none.
uint32_t texel_offset_position(const Inst& inst);

/// Turns each Offset operand whose value is a constant into a ConstOffset.
///
///   sample t, at, Offset (1, 0)   =>   sample t, at, ConstOffset (1, 0)
///
/// The two mean the same, but Vulkan allows Offset only on gathers unless a feature is enabled.
void make_offsets_constant(Module& module, const Function& function);

}  // namespace whittle::spirv
