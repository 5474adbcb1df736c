// EXIT: 7
// LLVM splits the subscript into steps, and only their sum is in the array.
#include <stdlib.h>
#define FN __attribute__((noinline))
struct S { long h; long a[16]; long z; };
volatile long vi = -4, seen;
static FN void f(struct S *s, long d) {
#pragma clang loop unroll(disable)
 for (long j = 4; j < 8; j++) if (s->a[d + j] == 7) seen = 7; }
int main(void) { struct S *s = calloc(1, sizeof *s); s->a[0] = 7; f(s, vi); return seen ? 7 : 1; }
