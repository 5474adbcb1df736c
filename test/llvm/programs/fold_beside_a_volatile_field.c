// EXIT: 5
// A volatile field may hold anything, but its neighbor keeps its set.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
struct State { volatile int stop; int kind; };
FN int look(struct State *s) { if (s->kind != 4) should_be_gone(); return s->kind + s->stop; }
int main(void) { struct State s; s.kind = 4; s.stop = 1; return look(&s); }
