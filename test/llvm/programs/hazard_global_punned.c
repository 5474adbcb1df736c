// EXIT: 3
// A global is written as bytes, as a float and by memcpy.
#define FN __attribute__((noinline)) static
volatile int in = 1;
#include <string.h>
static union { int whole; char bytes[4]; } mixed = {1};
static union { int bits; float real; } number = {1};
static int copied = 1;
FN void write(void) { int two = 2; mixed.bytes[in] = 1; number.real = 2.0f; memcpy(&copied, &two, in * 4); }
int main(void) { write(); return (mixed.whole == 257) + (number.bits == 0x40000000) + (copied == 2); }
