// A library to preload, which counts the bytes that a single-threaded program asks for.
#include <stddef.h>

void* __libc_malloc(size_t size);

size_t allocated_bytes;

void* malloc(size_t size) {
  allocated_bytes += size;
  return __libc_malloc(size);
}
