// EXIT: 7
// A distance from a base that is null is the address itself.
#include <stdint.h>
static int cell = 1;
volatile int relative = 0;
int main(void) {
  int *base = relative ? &cell : 0;
  volatile uintptr_t handle = (uintptr_t)(relative < 5 ? &cell : 0) - (uintptr_t)base;
  if (!relative) *(int *)handle = 7;
  return cell;
}
