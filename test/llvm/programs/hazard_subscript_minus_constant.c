// EXIT: 7
// LLVM moves the constant out of the subscript, so the address seems to start in `a`.
#include <stdlib.h>
#include <string.h>
struct S { long n; long a[4]; long x; int *b[4]; long z; };
volatile long j = 5;
static int cell = 1;
int *out;
__attribute__((noinline)) static void get(struct S *s, long j) { s->n = 1; memcpy(&out, &s->b[j - 5], sizeof out); }
int main(void) {
  struct S *s = calloc(1, sizeof *s);
  s->b[0] = &cell;
  get(s, j);
  *out = 7;
  return cell;
}
