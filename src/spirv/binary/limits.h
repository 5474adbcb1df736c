#pragma once

// What the reader refuses for its size. docs/optimizer.md states these limits.

#include <string_view>

#include "spirv/binary/decoder.h"

namespace whittle::spirv {

/// Regions within regions. SPIR-V allows 1,023.
inline constexpr uint32_t kMaxRegionNesting = 16'384;

/// Throws Error for too many bytes or instructions, before any memory is spent on them.
void check_module_size(std::string_view bytes);

/// Refuses a type that is nested too deeply for the passes that recurse over types.
void check_type_nesting(Decoder& decoder, Id type);

}  // namespace whittle::spirv
