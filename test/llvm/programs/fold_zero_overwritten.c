// EXIT: 13
// Every path stores `level` before anything can read the zero of calloc or of memset.
#include <stdlib.h>
#include <string.h>
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct Packer { long total; int level; };
FN struct Packer *create(int level) {
  struct Packer *p = calloc(1, sizeof *p);
  if (!p) return 0;
  p->total++;
  if (in) p->level = level; else p->level = 9;
  return p;
}
FN void reset(struct Packer *p, int level) { memset(p, 0, sizeof *p); p->level = level; }
FN int pack(struct Packer *p) { if (p->level == 0) should_be_gone(); return p->level; }
int main(void) { struct Packer local; reset(&local, 7); return pack(create(6)) + pack(&local); }
