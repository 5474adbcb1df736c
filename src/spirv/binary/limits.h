#pragma once

// What the reader refuses for its size. docs/optimizer.md states these limits.

#include <cstdint>
#include <string_view>

namespace whittle::spirv {

/// Regions within regions. SPIR-V allows 1,023.
inline constexpr uint32_t kMaxRegionNesting = 16'384;
/// Types within types. SPIR-V allows 255 levels of structs, and 255 indices in an access.
inline constexpr uint32_t kMaxTypeNesting = 1024;

/// Throws Error for too many bytes or instructions, before any memory is spent on them.
void check_module_size(std::string_view bytes);

}  // namespace whittle::spirv
