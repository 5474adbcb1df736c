#include <windows.h>
// It needs the types of windows.h.
#include <psapi.h>

#include "platform/resources.h"

namespace whittle {

double thread_seconds() {
  FILETIME unused{};
  FILETIME kernel{};
  FILETIME user{};
  GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
  const auto seconds = [](FILETIME time) {
    return 1e-7 * static_cast<double>(uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime);
  };
  return seconds(kernel) + seconds(user);
}

MemoryUse memory_use() {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return {static_cast<int64_t>(counters.PeakWorkingSetSize / 1024), counters.PageFaultCount};
}

}  // namespace whittle
