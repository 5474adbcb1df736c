// EXIT: 0
// The argument has undefined bits beside its two fields, so it may equal no member of its set.
#include <stdlib.h>
#include <string.h>
struct Mode { unsigned char fast : 1, loud : 1; };
volatile int yes = 1, no = 0, sink, n = 100;
__attribute__((noinline)) static int run(struct Mode m) {
  int t = 0;
  for (int i = 0; i < 100; i++) {
    if (m.fast) { sink = 1; t += 1; } else { sink = 2; sink = 3; }
    if (m.loud) { sink = 4; t += 2; } else { sink = 5; sink = 6; }
  }
  return t;
}
__attribute__((noinline)) static void set_fast(struct Mode *m) { if (yes) m->fast = 1; else m->fast = 0; }
__attribute__((noinline)) static void set_loud(struct Mode *m) { if (no) m->loud = 1; else m->loud = 0; }
void *volatile keep;
int main(void) {
  keep = malloc(64); memset(keep, 0xff, 64); free(keep);  // so that the unused bits are not 0
  struct Mode *m = malloc(64);
  set_fast(m + 32);
  set_loud(m + 32);
  return run(m[32]) != 100;
}
