// EXIT: 5
// A store at an unknown index may hit the element that a constant index reads.
#define FN __attribute__((noinline)) static
volatile int in = 1;
static struct { int a, b; } pairs[3] = {{1, 2}, {1, 2}, {1, 2}};
FN void put(int i) { pairs[i].b = 4; }
int main(void) { put(in); return pairs[1].a + pairs[1].b; }
