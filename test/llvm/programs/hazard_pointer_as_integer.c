// EXIT: 5
// A function pointer leaves a table as an integer, and is called from there.
#define FN __attribute__((noinline)) static
volatile int in = 1;
FN int grade(int k) { return k == 2 ? 4 : 1; }
static const union { int (*call)(int); unsigned long bits; } table[] = {{grade}, {grade}};
volatile unsigned long carrier;
int main(void) { carrier = table[in].bits; return grade(1) + ((int (*)(int))carrier)(2); }
