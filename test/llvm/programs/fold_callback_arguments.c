// EXIT: 6
// Functions reached only through a private table get their arguments from its calls.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int small(int k) { if (k == 3) should_be_gone(); return k; }
FN int large(int k) { if (k == 4) should_be_gone(); return k * 3; }
static const struct { int id; int (*run)(int); } handlers[] = {{1, small}, {2, large}};
int main(void) { return handlers[in].run(in ? 2 : 5) + handlers[in].id - 2; }
