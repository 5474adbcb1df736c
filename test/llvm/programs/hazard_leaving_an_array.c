// EXIT: 31
// Each function changes a field by an address that was made from an array beside it.
#include <stddef.h>
#include <string.h>
#define FN __attribute__((noinline)) static
volatile int in = 1;
struct S { int mode; int gap[3]; int items[4]; int behind; };
struct Pair { long tag; int first[4]; int second[4]; };
FN void set_up(struct S *s) { s->mode = 1; s->behind = 1; }
FN int by_bytes(void) {
  struct S s; set_up(&s);
  ((char *)&s + offsetof(struct S, items))[-in * (long)offsetof(struct S, items)] = 2;
  return s.mode != 1;
}
FN struct S *owner(int *item, int i) { return (struct S *)((char *)(item - i) - offsetof(struct S, items)); }
FN int by_element(void) { struct S s; set_up(&s); owner(&s.items[in], in)->mode = 2; return s.mode == 2; }
FN int by_overrun(void) { struct S s; set_up(&s); s.items[in + 3] = 2; return s.behind == 2; }
FN int from_the_end(void) {
  struct Pair p; p.tag = 0; p.first[0] = 1;
  (p.first + 4)[-4 * in] = 2;
  return p.first[0] == 2;
}
struct Tail { long tag; char name[16]; int *target; };
FN int walking(void) {
  int x = 1, y = 1;
  struct Tail a = {0, "", &x}, b = {0, "", &y};
  char *from = (char *)&a + offsetof(struct Tail, name), *to = (char *)&b + offsetof(struct Tail, name);
  for (int left = 24 * in; left > 0; left -= 4, from += 4, to += 4) memcpy(to, from, 4);
  *b.target = 2;
  return x == 2;
}
int main(void) { return by_bytes() | by_element() << 1 | by_overrun() << 2 | from_the_end() << 3 | walking() << 4; }
