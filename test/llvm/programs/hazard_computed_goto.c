// EXIT: 7
// An indirect branch can take each of its edges.
#define FN __attribute__((noinline)) static
volatile int in = 1;
FN int run(int i) {
  static void *const labels[] = {&&low, &&high};
  int v = 2;
  goto *labels[i];
low: v = 3;
high: return v + 5;
}
int main(void) { return run(in); }
