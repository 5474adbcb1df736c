// EXIT: 7
// LLVM selects between the first halves of two subscripts, and then adds the rest.
#include <stdlib.h>
#define FN __attribute__((noinline))
struct S { long h; long a[8]; long b[9]; long z; };
volatile long vi = -5, vj = -5, vc = 1;
static FN long f(struct S *s, long i, long j, int c) { return c ? s->a[i + 5] : s->b[j + 5]; }
int main(void) { struct S *s = calloc(1, sizeof *s); s->a[0] = 7; s->b[4] = 3; return f(s, vi, vj, vc) == 7 ? 7 : 1; }
