// EXIT: 9
// Atomic updates are known accesses too.
#include <stdatomic.h>
void should_be_gone(void);
volatile int in = 1;
static _Atomic int state = 1, flags;
int main(void) {
  int expected = 4;
  if (in && atomic_exchange(&state, 4) == 2) should_be_gone();
  atomic_compare_exchange_strong(&state, &expected, 9);
  atomic_fetch_or(&flags, in ? 1 : 4);
  if (expected == 5 || flags == 2) should_be_gone();
  return state;
}
