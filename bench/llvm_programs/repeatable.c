// Preloaded into a measured program, so that two builds of it seed their hash tables alike.
#include <stdint.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { kNow = 1000000000, kHeapAlignment = 1 << 22 };

time_t time(time_t* result) {
  if (result) *result = kNow;
  return kNow;
}

clock_t clock(void) { return 0; }

int gettimeofday(struct timeval* result, void* zone) {
  *result = (struct timeval){.tv_sec = kNow};
  return 0;
}

// The heap may follow the program in memory, and must not move when the program shrinks.
__attribute__((constructor)) static void align_heap(void) {
  sbrk(-(uintptr_t)sbrk(0) % kHeapAlignment);
}
