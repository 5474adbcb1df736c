#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace whittle {

/// The CPU time that the calling thread has used. WebAssembly has only the time that has passed.
double thread_seconds();

/// Zero where the system does not tell.
struct MemoryUse {
  int64_t peak_kilobytes = 0;
  int64_t page_faults = 0;
};
MemoryUse memory_use();

/// Prepares about as much heap as optimizing this file will touch. That saves a page fault for each
/// page, which shows in so short a run.
void reserve_heap_for(const std::string& input);

#ifdef __EMSCRIPTEN__
inline constexpr bool kHasThreads = false;
#else
inline constexpr bool kHasThreads = true;
#endif

size_t usable_cores();

/// Calls `work` on this thread and on others, `count` in all or as many as can be had, and waits
/// for them. It must not throw.
void run_on_threads(size_t count, std::function<void()> work);

}  // namespace whittle
