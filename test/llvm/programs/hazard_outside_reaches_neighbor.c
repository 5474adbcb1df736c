// EXIT: 3
// LINK: hazard_outside_reaches_neighbor.other.ll
// Outside code is given one field. It writes the one before, and calls the function behind.
#define FN __attribute__((noinline)) static
volatile int in = 1;
struct S { int mode; int count; int (*call)(int); };
int visit(int *count);
FN int is_nine(int k) { return k == 9; }
int main(void) {
  struct S s = {1, 0, is_nine};
  int r = visit(&s.count) + s.call(0);
  return r | (s.mode == 2) << 1;
}
