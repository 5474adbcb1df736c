// EXIT: 3
// Both sides of && and of || refine.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int pick(int x) { return x == 0 ? 0 : x == 1 ? 3 : x == 2 ? 5 : 8; }
FN int use(int v) { if (v == 0 || v == 5) should_be_gone(); return v; }
int main(void) {
  int v = pick(in), x = in;
  if (x == 7 || x == 9) use(x);
  return v != 0 && __builtin_expect(v != 5, 1) ? use(v) : 0;
}
