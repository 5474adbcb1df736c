// EXIT: 7
// The steps to the owner and to the end of its first array cancel.
#include <stdlib.h>
#include <stddef.h>
#define FN __attribute__((noinline))
struct S { long a[4]; long b[4]; long z; };
volatile long vk = 4;
static FN long f(long *b, long k) { struct S *s = (struct S *)((char *)b - offsetof(struct S, b)); long *end = s->a + 4; return end[-k]; }
int main(void) { struct S *s = calloc(1, sizeof *s); s->a[0] = 7; return f(s->b, vk) == 7 ? 7 : 1; }
