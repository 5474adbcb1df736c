#pragma once

#include "spirv/binary/encoder.h"

namespace whittle::spirv {

/// Writes a function, making the blocks for its regions, and in a shader their merge instructions.
void write_function(const Module& module, Encoder& encoder, const Function& function);

}  // namespace whittle::spirv
