// Preloaded into a program, prints how many blocks it allocated and how many it left unfreed.

#include <errno.h>
#include <stddef.h>
#include <stdio.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void* __libc_realloc(void* block, size_t size);
void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier)

static _Atomic long allocated;
static _Atomic long freed;

static void* counted(void* block) {
  allocated += block != NULL;
  return block;
}

void* malloc(size_t size) { return counted(__libc_malloc(size)); }

void* calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }

void* aligned_alloc(size_t alignment, size_t size) {
  return counted(__libc_memalign(alignment, size));
}

int posix_memalign(void** block, size_t alignment, size_t size) {
  *block = aligned_alloc(alignment, size);
  return *block ? 0 : ENOMEM;
}

void* realloc(void* block, size_t size) {
  freed += block != NULL;
  return counted(__libc_realloc(block, size));
}

void free(void* block) {
  freed += block != NULL;
  __libc_free(block);
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "%ld %ld\n", allocated, allocated - freed);
}
