// EXIT: 4
// Sets pass through abs, popcount and checked arithmetic.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int pick(int x) { return x ? -4 : 7; }
int main(void) {
  int v = pick(in), sum;
  if (__builtin_add_overflow(v, 100, &sum) || sum == 100) should_be_gone();
  if (__builtin_popcount(v) == 4 || __builtin_abs(v) == 5) should_be_gone();
  return __builtin_abs(v);
}
