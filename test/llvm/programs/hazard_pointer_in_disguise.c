// EXIT: 31
// The address of `x` travels as bytes, as a double, as a distance, with a tag, and through libc.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define FN __attribute__((noinline)) static
volatile int in = 1;
FN int poke(int *p, int *x) { *p = 2; return *x == 2; }
FN int bytes(void) {
  int x = 1, *from = &x, *to = 0;
  for (int i = 0; i < 8 * in; i++) ((char *)&to)[i] = ((char *)&from)[i];
  return poke(to, &x);
}
union Pun { int *pointer; double real; uintptr_t bits; };
FN void copy_real(union Pun *to, union Pun *from) { to->real = from->real; }
FN int real(void) { int x = 1; union Pun a = {&x}, b; copy_real(&b, &a); return poke(b.pointer, &x); }
FN int distance(void) {
  static char base;
  int x = 1;
  volatile intptr_t d = (intptr_t)&x - (intptr_t)&base;
  return poke((int *)((intptr_t)&base + d), &x);
}
FN void untag(union Pun *p) { p->bits &= ~(uintptr_t)in; }
FN int tagged(void) { int x = 1; union Pun p = {(int *)((char *)&x + 1)}; untag(&p); return poke(p.pointer, &x); }
FN int printed(void) {
  int x = 1; void *p; char text[32];
  snprintf(text, sizeof text, "%p", (void *)&x);
  sscanf(text, "%p", &p);
  return poke(p, &x);
}
int main(void) { return bytes() | real() << 1 | distance() << 2 | tagged() << 3 | printed() << 4; }
