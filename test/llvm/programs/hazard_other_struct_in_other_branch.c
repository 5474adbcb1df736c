// EXIT: 7
// One branch takes the pointer for a struct. In the other it is a plain array.
#include <stdlib.h>
struct A { long x, y, z, w; char name[16]; long last; };
volatile long back = -4;
volatile int is_a = 0;
__attribute__((noinline)) static void set(void *p, int kind, long i) {
  if (kind) { ((struct A *)p)->y = 1; return; }
  long *middle = (long *)p + 4;   // p is a plain array of 8 longs
  middle[i] = 7;
}
int main(void) {
  long *v = calloc(8, sizeof *v);
  set(v, is_a, back);
  return v[0];
}
