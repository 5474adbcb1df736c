// EXIT: 20
// An unknown index still selects one field, also through a pointer argument.
#define FN __attribute__((noinline)) static
void should_be_gone(void);
volatile int in = 1;
struct entry { int id; char size; };
static const struct entry entries[] = {{1, 10}, {2, 20}, {3, 10}, {4, 40}, {5, 10}, {6, 20}, {7, 10}, {8, 40}};
FN int size_of(const struct entry *e) { return e->size; }
int main(void) {
  for (int i = 0; i < 8; i++) if (size_of(&entries[i]) == 30) should_be_gone();
  return size_of(&entries[in]);
}
