// EXIT: 7
// Punning through the union, and outside code that reads a copy, leave `kind` alone.
#include <string.h>
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct Value { int kind; union { float real; unsigned char bytes[4]; long whole; } as; };
FN void set(struct Value *v) { v->as.whole = 0; v->as.real = in; v->as.bytes[0] = in; }
FN int get(struct Value *v) { if (v->kind == 3) should_be_gone(); return v->kind + v->as.bytes[0]; }
int main(void) { struct Value v; v.kind = in ? 6 : 2; set(&v); return get(&v); }
