// EXIT: 8
// Byte arithmetic from a member back to its owner reaches one field, and only that one.
#include <stddef.h>
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct Link { struct Link *next; };
struct Node { int kind; int count; struct Link link; };
FN void touch(struct Link *l) { ((struct Node *)((char *)l - offsetof(struct Node, link)))->count = in; }
FN int look(struct Node *n) { if (n->kind != 7) should_be_gone(); return n->kind + n->count; }
int main(void) { struct Node n; n.kind = 7; n.count = 0; touch(&n.link); return look(&n); }
