// EXIT: 1
// Masks, remainders, guards and cases each make a set out of an unknown value.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int masked(int x) { if (x == 2) should_be_gone(); return 0; }
FN int reduced(int x) { if (x == 15) should_be_gone(); return 0; }
FN int guarded(int x) { if (x * 3 == 2) should_be_gone(); return 0; }
FN int matched(int x) { if (x == 4) should_be_gone(); return x; }
int main(void) {
  int x = in;
  masked(x & 5);
  reduced(x % 3 * 10);
  if ((unsigned)(x + 1) < 4) guarded(x);
  switch (x) { case 1: case 9: return matched(x); }
  return 0;
}
