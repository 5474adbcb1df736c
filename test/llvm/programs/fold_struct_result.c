// EXIT: 7
// Each field of a returned pair has its own set.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct pair { long status, value; };
FN struct pair parse(int x) { return x ? (struct pair){0, x + 6} : (struct pair){-4, 0}; }
int main(void) { struct pair p = parse(in); if (p.status == -2) should_be_gone(); return p.value; }
