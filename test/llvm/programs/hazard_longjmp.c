// EXIT: 8
// A function that never returns still stores, and setjmp returns again.
#define FN __attribute__((noinline)) static
volatile int in = 1;
#include <setjmp.h>
static jmp_buf back;
static int reason = 1;
FN int fail(int why) { reason = why; longjmp(back, 3); }
int main(void) { if (setjmp(back) == 3) return reason; return fail(8); }
