// EXIT: 0
// A read of the object asks for the next byte, and that one for the next, without end.
#include <stdlib.h>
#include <string.h>
volatile size_t count = 8;
static char *shifted(size_t n) {
  char *p = calloc(n, 1);
  p[3] = 1;
  memmove(p, p + 1, n - 1);
  return p;
}
int main(void) { return shifted(count)[0]; }
