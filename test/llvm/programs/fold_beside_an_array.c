// EXIT: 6
// A subscript of unknown sign spares the field before its array, and a loop the field behind.
#include <stdlib.h>
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct Heap { int level; int size; int items[16]; };
struct Row { char cells[16]; int width; };
FN void push(struct Heap *h) { h->items[--h->size] = in; }
FN void wipe(struct Row *r) { for (int i = 0; i < 16; i++) r->cells[i] = in; }
FN int look(struct Heap *h, struct Row *r) { if (h->level != 4 || r->width != 2) should_be_gone(); return h->level + r->width; }
int main(void) {
  struct Heap *h = malloc(sizeof *h);
  struct { long before; struct Row row; } *r = malloc(sizeof *r);
  h->level = 4, h->size = in, r->row.width = 2;
  push(h);
  wipe(&r->row);
  return look(h, &r->row);
}
