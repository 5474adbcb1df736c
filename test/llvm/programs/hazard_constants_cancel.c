// EXIT: 7
// The step back to the owner and the constant in the subscript add up to nothing.
#include <stddef.h>
#include <stdlib.h>
#define FN __attribute__((noinline)) static
volatile long in = 1;
struct S { int first[16]; long gap; int second[8]; long last; };
FN void set(struct S *s, long i, long j) {
  struct S *owner = (struct S *)((char *)&s->second[i] - offsetof(struct S, second));
  int *item = &owner->first[j + 18];
  *item = 7;
}
FN int get(struct S *s) { return s->first[4]; }
int main(void) { struct S *s = calloc(1, sizeof *s); set(s, in - 1, in - 15); return get(s); }
