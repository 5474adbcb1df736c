#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// The constant that an arithmetic instruction computes from constant operands, or none.
///
///   IAdd (1, 2), (3, 4)   =>   (4, 6)
///
/// A result that is undefined, or that the device might compute otherwise, is left to the device.
Id fold(const Context& context, const Inst& inst);

}  // namespace whittle::spirv
