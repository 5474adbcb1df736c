// EXIT: 7
// A pointer walks from an element to the end of the struct, and copies an address.
#include <stdlib.h>
#include <string.h>
#include <stdint.h>
#define FN __attribute__((noinline))
struct S { long h; long a[4]; int *p; long z; };
volatile long vi = 0; static char buf[64]; char *volatile pb = buf;
static FN void save(char *from, char *end, char *to) { for (; from < end; from += 8, to += 8) { uint64_t w; memcpy(&w, from, 8); *(volatile uint64_t *)to = w; } }
int main(void) { struct S *s = calloc(1, sizeof *s); int *x = malloc(4); *x = 1; s->p = x; save((char *)&s->a[vi], (char *)(s + 1), pb); int *y; memcpy(&y, pb + 32, 8); *y = 7; return *x == 7 ? 7 : 1; }
