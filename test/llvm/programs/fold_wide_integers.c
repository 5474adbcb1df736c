// EXIT: 2
// Sets keep all 128 bits, through casts in both directions.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int top(int x) { return x ? 2 : -3; }
int main(void) {
  __int128 wide = (__int128)top(in) * ((__int128)1 << 100);
  if (wide / 4 == (__int128)1 << 98) should_be_gone();
  if ((signed char)(wide >> 100) == 0) should_be_gone();
  return wide >> 100;
}
