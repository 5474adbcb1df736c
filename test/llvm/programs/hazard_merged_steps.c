// EXIT: 7
// LLVM merges the end of `a` with the start of `b`, whatever their types.
#include <stdlib.h>
#define FN __attribute__((noinline))
struct S { long a[4]; long b[4]; long z; };
volatile long vi = 1, vk = 4;
static FN long f(struct S *s, long i, long k) { long x = s->b[i]; long *end = s->a + 4; return x + end[-k]; }
int main(void) { struct S *s = calloc(1, sizeof *s); s->a[0] = 7; return f(s, vi, vk) == 7 ? 7 : 1; }
