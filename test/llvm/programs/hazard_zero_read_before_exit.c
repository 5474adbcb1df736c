// EXIT: 0
// The zero is read on a path that never returns.
#include <stdlib.h>
struct S { int level; int other; };
volatile int bail = 1;
int main(void) {
  struct S *p = calloc(1, sizeof *p);
  if (!p) return 9;
  if (bail) exit(p->level);
  p->level = 5;
  return p->level;
}
