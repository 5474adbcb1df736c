// EXIT: 3
// Two functions return {3,8} through each other.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int odd(int n);
FN int even(int n) { return n == 0 ? 8 : odd(n - 1); }
FN int odd(int n) { return n == 0 ? 3 : even(n - 1); }
int main(void) { int v = even(in); if (v == 5) should_be_gone(); return v; }
