#pragma once

// The values of operands, under the names that Khronos's header for C++ gives them. They lie in our
// own namespace, so that a program can link whittle and include any version of that header.
// As there, `Max` is no value of its kind.

#include <cstdint>

namespace whittle::spv {

/// The first word of an instruction holds its length above its opcode.
inline constexpr uint32_t WordCountShift = 16;
inline constexpr uint32_t OpCodeMask = 0xFFFF;

#include "spirv/generated/operand_values.inc"

}  // namespace whittle::spv
