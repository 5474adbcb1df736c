// EXIT: 10
// A lower and an upper bound together make a set out of an unknown value.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int tens(int x) { if (x == 5) should_be_gone(); return x * 10; }
int main(void) {
  int x = in, y = in;
  if (y >= 7 && y <= 8) return tens(y);
  if (x < -1 || x > 2) return 0;
  return tens(x);
}
