// EXIT: 7
// LLVM finds that the shift is exact, but the base of the distance is null.
#include <stdlib.h>
#include <stdint.h>
#define FN __attribute__((noinline))
volatile int vc; volatile uintptr_t h;
static FN void pack(long *x, long *base) { h = ((uintptr_t)__builtin_assume_aligned(x, 8) - (uintptr_t)__builtin_assume_aligned(base, 8)) >> 3; }
static FN long *unpack(long *base) { return (long *)((uintptr_t)base + (h << 3)); }
int main(void) { long *x = malloc(8); *x = 1; long *base = vc ? x : 0; pack(x, base); *unpack(vc ? malloc(8) : 0) = 7; return *x == 7 ? 7 : 1; }
