#include <sys/resource.h>

#include <ctime>

#include "platform/resources.h"

namespace whittle {

double thread_seconds() {
  timespec time{};
  clock_gettime(kHasThreads ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

MemoryUse memory_use() {
  rusage usage{};
#if defined(__APPLE__)
  getrusage(RUSAGE_SELF, &usage);
  usage.ru_maxrss /= 1024;  // Apple counts bytes.
#elif defined(__linux__)
  getrusage(RUSAGE_THREAD, &usage);
#elif !defined(__EMSCRIPTEN__)
  getrusage(RUSAGE_SELF, &usage);
#endif
  return {usage.ru_maxrss, usage.ru_minflt + usage.ru_majflt};
}

}  // namespace whittle
