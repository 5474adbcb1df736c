// EXIT: 7
// An element of one member of a union lies behind an array of the other, on a pointer.
#include <stdlib.h>
#include <stdint.h>
struct Named { long tag; char name[16]; int *p; };
struct Raw { long tag; uintptr_t w[3]; };
union U { struct Named n; struct Raw r; };
volatile long j = 2;
static int cell = 1;
static long tag_of(struct Named *n) { return n->tag; }
__attribute__((noinline)) static uintptr_t word(union U *u, long i) { return tag_of(&u->n) ? 0 : u->r.w[i]; }
int main(void) {
  union U *u = calloc(1, sizeof *u);
  u->n.tag = j - 2;
  u->n.p = &cell;
  *(int *)word(u, j) = 7;
  return cell;
}
