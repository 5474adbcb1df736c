// EXIT: 7
// A constant number of bytes leads from an element to that of another array.
#include <stdlib.h>
#include <stddef.h>
#include <string.h>
#define FN __attribute__((noinline))
struct S { long h; long key[4]; int *val[4]; long z; };
volatile long vi = 2; int *out;
static FN void f(long *key) { memcpy(&out, (char *)key + (offsetof(struct S, val) - offsetof(struct S, key)), sizeof out); }
int **volatile po = &out;
int main(void) { struct S *s = calloc(1, sizeof *s); int *x = malloc(4); *x = 1; s->val[2] = x; f(&s->key[vi]); **po = 7; return *x == 7 ? 7 : 1; }
