#pragma once

#include "spirv/binary/encoder.h"

namespace whittle::spirv {

/// Writes a function, making the blocks and merge instructions for its regions.
///
/// A block is opened only once something must stand in it. Until then the branch that leads there
/// has a hole, which an exit or a loop header fills directly where SPIR-V's rules allow.
void write_function(const Module& module, Encoder& encoder, const Function& function);

}  // namespace whittle::spirv
