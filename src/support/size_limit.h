#pragma once

#include <cstddef>

namespace whittle {

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

}  // namespace whittle
