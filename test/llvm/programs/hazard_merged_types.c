// EXIT: 7
// LLVM merges steps that have one offset, though only one of them is to a member.
#include <stdlib.h>
#define FN __attribute__((noinline))
struct A { long h[4]; long name[2]; long z; };
volatile long vk = 4, vc = 0;
static FN long f(void *p, int is_a, long k) { long *mid = (long *)p + 4; long r; if (is_a) r = ((struct A *)p)->name[k]; else r = mid[-k]; return r; }
static FN long g(void *p, int is_a, long k) { long *name = ((struct A *)p)->name; if (is_a) return name[k]; return ((long *)p + 4)[-k]; }
int main(void) { long *v = calloc(16, 8); v[0] = 7; return (f(v, vc, vk) == 7) + (g(v, vc, vk) == 7) == 2 ? 7 : 1; }
