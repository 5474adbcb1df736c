// EXIT: 3
// Each caller of a wrapper has an object of its own, also behind a header and a function pointer,
// and however many objects are passed to the wrapper of free.
#include <stdlib.h>
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct Box { int kind; };
FN void *with_header(size_t n) { size_t *p = malloc(n + 16); if (!p) abort(); *p = n; return p + 2; }
FN void *plain(size_t n) { return malloc(n); }
static void *(*allocate)(size_t);
FN void *get(size_t n) { return allocate(n); }
FN void release(void *p) { if (p) free(p); }
#define ONE(k) { struct Box *b = plain(sizeof *b); b->kind = k; if (b->kind != k) should_be_gone(); release(b); }
#define TEN(k) ONE(k##0) ONE(k##1) ONE(k##2) ONE(k##3) ONE(k##4) ONE(k##5) ONE(k##6) ONE(k##7) ONE(k##8) ONE(k##9)
FN int sum(struct Box *a, struct Box *b) { if (a->kind == b->kind) should_be_gone(); return a->kind + b->kind; }
int main(void) {
  TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8)
  allocate = with_header;
  struct Box *a = get(sizeof *a), *b = get(sizeof *b);
  a->kind = 1;
  b->kind = 2;
  return sum(a, b);
}
