#pragma once

// What compilers spell differently and C++20 lacks.

#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#define WHITTLE_ALWAYS_INLINE [[msvc::forceinline]]
#define WHITTLE_ALWAYS_INLINE_LAMBDA [[msvc::forceinline]]
#define WHITTLE_NOINLINE [[msvc::noinline]]
#define WHITTLE_COLD
#define WHITTLE_UNREACHABLE() __assume(false)
#else
#define WHITTLE_ALWAYS_INLINE [[gnu::always_inline]]
/// It follows the lambda's parameters.
#define WHITTLE_ALWAYS_INLINE_LAMBDA __attribute__((always_inline))
#define WHITTLE_NOINLINE [[gnu::noinline]]
#define WHITTLE_COLD [[gnu::cold]]
#define WHITTLE_UNREACHABLE() __builtin_unreachable()
#endif

namespace whittle {

constexpr uint32_t byte_swapped(uint32_t word) {
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

}  // namespace whittle
