// EXIT: 7
// The address of a global reaches a store that does not name it.
#define FN __attribute__((noinline)) static
volatile int in = 1;
static int state = 1;
int *volatile leak;
int main(void) { leak = &state; if (in > 5) state = 3; *leak = 7; return state; }
