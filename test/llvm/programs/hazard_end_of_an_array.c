// EXIT: 7
// A pointer just past one array is the address of the next, but still indexes the first.
#include <stdlib.h>
struct Row { long v[4]; };
struct S { long n; struct Row a; long b[4]; long z; };
volatile long back = 4;
__attribute__((noinline)) static void set(long *end, long k) { end[-k] = 7; }
int main(void) {
  struct S *s = calloc(1, sizeof *s);
  s->n = back;
  set(s->a.v + 4, s->n);
  return s->a.v[0];
}
