// EXIT: 7
// LLVM moves the constant out of the subscript, so the address seems to start in `b`.
#include <stdlib.h>
struct S { long n; long a[4]; long x; long b[4]; long z; };
volatile long j = -5;
__attribute__((noinline)) static void set(struct S *s, long j) { s->n = 1; s->a[j + 5] = 7; }
int main(void) {
  struct S *s = calloc(1, sizeof *s);
  set(s, j);
  return s->a[0];
}
