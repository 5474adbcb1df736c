#pragma once

#include "spirv/binary/encoder.h"

namespace whittle::spirv {

/// Writes the body of a kernel's function, whose first block is open and has the label `entry`.
/// A merge instruction is written only to carry a hint, such as Unroll.
void write_kernel_body(const Module& module, Encoder& encoder, const Function& function,
                       uint32_t entry);

}  // namespace whittle::spirv
