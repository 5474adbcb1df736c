// EXIT: 7
// The bytes back to `mode` and the constant in the subscript add up to nothing.
#include <stddef.h>
#include <stdlib.h>
#define FN __attribute__((noinline)) static
volatile long in = 1;
struct S { long mode; long gap[3]; long tag; long items[8]; long last; };
FN void set(struct S *s, long i) { *(long *)((char *)&s->items[i + 5] - offsetof(struct S, items)) = 7; }
FN int get(struct S *s) { return s->mode; }
int main(void) { struct S *s = calloc(1, sizeof *s); set(s, in - 6); return get(s); }
