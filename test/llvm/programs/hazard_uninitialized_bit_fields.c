// EXIT: 7
// Setting a bit-field reads the uninitialized byte around it, and a struct is copied half set.
#include <stdlib.h>
#define FN __attribute__((noinline)) static
volatile int in = 1;
struct Flags { unsigned a : 1, b : 1; int unset; };
FN int both(struct Flags *f) { return f->a + 2 * f->b; }
int main(void) {
  struct Flags *f = malloc(sizeof *f), *g = malloc(sizeof *g);
  f->a = 1;
  f->b = 1;
  *g = *f;
  return both(g) + 4 * f->a;
}
