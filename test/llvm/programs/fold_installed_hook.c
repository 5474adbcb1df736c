// EXIT: 12
// A global holds null or one of two functions.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int first(int k) { if (k == 2) should_be_gone(); return 12; }
FN int second(int k) { return k + 30; }
static int (*hook)(int);
FN void install(int x) { hook = x ? first : second; }
int main(void) { install(in); int v = hook ? hook(in ? 1 : 3) : 0; if (v == 32) should_be_gone(); return v; }
