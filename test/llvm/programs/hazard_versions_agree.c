// EXIT: 42
// Each call of a versioned function, recursive ones included, gets the right version.
#define FN __attribute__((noinline)) static
volatile int in = 1;
FN int total(int mode, int n, int depth) {
  int sum = depth > 0 ? total(2 - mode, n, depth - 1) : 0;
  for (int i = 0; i < n; i++) {
    if (mode == 0) sum += in; else sum += 3 * in;
    if (mode == 2) sum += in;
  }
  return sum;
}
int main(void) { return total(0, in + 1, in) + total(in ? 2 : 0, in * 8, in - 1); }
