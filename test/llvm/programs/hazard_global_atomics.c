// EXIT: 11
// Read-modify-write operations store values that no store shows.
#define FN __attribute__((noinline)) static
volatile int in = 1;
static int added = 1, swapped = 1;
FN void update(void) {
  int expected = 1;
  __atomic_fetch_add(&added, 4, __ATOMIC_SEQ_CST);
  __atomic_compare_exchange_n(&swapped, &expected, 6, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}
int main(void) { update(); return added + swapped; }
