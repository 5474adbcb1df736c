// EXIT: 9
// Only the entries that the index set selects count.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
static const int squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81};
FN int square(int i) { return squares[i]; }
int main(void) { int v = square(in ? 3 : 8); if (v == 25) should_be_gone(); return v; }
