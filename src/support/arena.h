#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

#include "support/compiler.h"
#include "support/small_vector.h"

namespace whittle {

/// Memory for plain values that all die together.
///
/// Unlike std::pmr::monotonic_buffer_resource, whose calls are virtual and take any alignment, an
/// allocation here is a comparison and an addition.
class Arena {
 public:
  explicit Arena(size_t first_block_bytes) : block_bytes_(first_block_bytes) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (void* block : blocks_) ::operator delete(block);
  }

  /// Uninitialized.
  template <typename T>
  WHITTLE_ALWAYS_INLINE T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    const size_t bytes = (count * sizeof(T) + kGap + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - cursor_)) [[unlikely]] {
      add_block(bytes);
    }
    ASAN_UNPOISON_MEMORY_REGION(cursor_, count * sizeof(T));
    return reinterpret_cast<T*>(std::exchange(cursor_, cursor_ + bytes));
  }

 private:
  static constexpr size_t kAlignment = 8;
  /// Poisoned bytes after each allocation, so that the address sanitizer sees an overrun.
#ifdef WHITTLE_VERIFY_ALWAYS
  static constexpr size_t kGap = 8;
#else
  static constexpr size_t kGap = 0;
#endif

  WHITTLE_NOINLINE void add_block(size_t least_bytes) {
    const size_t bytes = std::max(least_bytes, block_bytes_);
    cursor_ = static_cast<std::byte*>(::operator new(bytes));
    end_ = cursor_ + bytes;
    ASAN_POISON_MEMORY_REGION(cursor_, bytes);
    blocks_.push_back(cursor_);
    block_bytes_ += block_bytes_ / 2;
  }

  std::byte* cursor_ = nullptr;
  std::byte* end_ = nullptr;
  size_t block_bytes_;
  SmallVector<void*, 8> blocks_;
};

}  // namespace whittle
