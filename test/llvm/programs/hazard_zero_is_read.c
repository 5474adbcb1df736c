// EXIT: 31
// The zero is seen: by a load or a call before the store, on a path without the store, in another
// element, and through a second pointer.
#include <stdlib.h>
#include <string.h>
#define FN __attribute__((noinline)) static
volatile int in = 1;
struct S { long total; int level; };
FN int is_zero(struct S *s) { return s->level == 0; }
FN int early(void) { struct S *s = calloc(1, sizeof *s); int r = s->level == 0; s->level = 6; return r; }
FN int skipped(void) { struct S *s = calloc(1, sizeof *s); if (!in) s->level = 6; return s->level == 0; }
FN int other(void) { struct S *s = calloc(in + 1, sizeof *s); s->level = 6; return s[in].level == 0; }
FN int called(void) { struct S *s = calloc(1, sizeof *s); int r = is_zero(s); s->level = 6; return r; }
FN int aliased(struct S *s, struct S *same) { memset(s, 0, sizeof *s); int r = same->level == 0; s->level = 6; return r; }
int main(void) {
  struct S local;
  return early() | skipped() << 1 | other() << 2 | called() << 3 | aliased(&local, &local) << 4;
}
