#include "platform/resources.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace whittle {

// Only the GNU C library can be tuned so. Its headers name the last of these calls from 2.35.
#if defined(__GLIBC__) && defined(MADV_POPULATE_WRITE)

namespace {

constexpr size_t kHugePageBytes = 2 << 20;
constexpr size_t kLeastInputForHugePages = 1 << 20;

/// A large module is walked again and again, and with small pages a third of that time goes to
/// faults and address translation. Pages that are never touched cost nothing.
void reserve_huge_pages(size_t input_bytes) {
  constexpr size_t kHeapBytesPerInputByte = 64;
  constexpr int kMostBytes = 128 << 20;
  constexpr int kDefaultMappings = 65536;
  const size_t bytes = std::min<size_t>(kMostBytes, kHeapBytesPerInputByte * input_bytes) /
                       kHugePageBytes * kHugePageBytes;
  // The block must extend the heap instead of being mapped apart, and stay when it is freed.
  mallopt(M_TRIM_THRESHOLD, 2 * kMostBytes);
  mallopt(M_MMAP_MAX, 0);
  void* block = std::aligned_alloc(kHugePageBytes, bytes);
  mallopt(M_MMAP_MAX, kDefaultMappings);
  if (block != nullptr) madvise(block, bytes, MADV_HUGEPAGE);
  std::free(block);
}

}  // namespace

// A call that fails here does no harm: the pages are then mapped one fault at a time, as usual.
void reserve_heap_for(const std::string& input) {
  constexpr size_t kHeapBytesPerInputByte = 12;
  constexpr int kMostBytes = 2 << 20;
  struct stat status{};
  if (stat(input.c_str(), &status) != 0) return;
  if (std::cmp_greater_equal(status.st_size, kLeastInputForHugePages))
    return reserve_huge_pages(status.st_size);
  const size_t page = getpagesize();
  const size_t bytes =
      std::min<size_t>(kMostBytes, kHeapBytesPerInputByte * status.st_size) / page * page;
  // Large blocks must come from this heap too, and it must not shrink when they are freed.
  mallopt(M_MMAP_THRESHOLD, 2 * kMostBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kMostBytes);
  void* block = std::aligned_alloc(page, bytes);
  if (block != nullptr) madvise(block, bytes, MADV_POPULATE_WRITE);
  std::free(block);
}

#else

void reserve_heap_for(const std::string& /*input*/) {}

#endif

}  // namespace whittle
