// EXIT: 6
// Nothing in the module calls a constructor, yet it runs.
#define FN __attribute__((noinline)) static
volatile int in = 1;
static int level = 1;
__attribute__((constructor)) static void start(void) { level = 5 + in; }
int main(void) { return level; }
