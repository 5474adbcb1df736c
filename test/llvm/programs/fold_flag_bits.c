// EXIT: 1
// Flags {1,4} and {16,32} never combine to hold bit 1.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
FN int access(int x) { return x ? 1 : 4; }
FN int kind(int x) { return x > 2 ? 16 : 32; }
FN int open_with(int flags) { if (flags & 2) should_be_gone(); return flags & 1; }
int main(void) { return open_with(access(in) | kind(in)); }
