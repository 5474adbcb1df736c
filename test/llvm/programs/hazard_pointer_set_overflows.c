// EXIT: 28
// Too many targets make the callee unknown, and each of them must still run.
#define FN __attribute__((noinline)) static
volatile int in = 1;
#define STEP(n) FN int step##n(int k) { return k == 2 ? n : 99; }
STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7)
static int (*const steps[])(int) = {step0, step1, step2, step3, step4, step5, step6, step7};
int main(void) {
  int sum = step3(1) - 99;
  for (int i = in - 1; i < 8; i++) sum += steps[i](2);
  return sum;
}
