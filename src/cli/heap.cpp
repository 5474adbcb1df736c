#include "cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace whittle::cli {

// All of this is advice: where a call fails, pages come by faults as usual.
void reserve_heap_for(const std::string& input) {
  constexpr size_t kHeapBytesAnInputByte = 10;
  constexpr int kMostBytes = 2 << 20;
  struct stat status{};
  if (stat(input.c_str(), &status) != 0) return;
  const size_t page = getpagesize();
  const size_t bytes =
      std::min<size_t>(kMostBytes, kHeapBytesAnInputByte * status.st_size) / page * page;
  // Large blocks must come from this heap too, and it must not shrink when they are freed.
  mallopt(M_MMAP_THRESHOLD, 2 * kMostBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kMostBytes);
  void* block = std::aligned_alloc(page, bytes);
  if (block != nullptr) madvise(block, bytes, MADV_POPULATE_WRITE);
  std::free(block);
}

}  // namespace whittle::cli
