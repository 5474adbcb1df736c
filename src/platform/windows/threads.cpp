#include <algorithm>
#include <system_error>
#include <thread>
#include <vector>

#include "platform/resources.h"

namespace whittle {

void reserve_heap_for(const std::string& /*input*/) {}

size_t usable_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

// Each thread gets the stack that the program was linked with.
void run_on_threads(size_t count, std::function<void()> work) {
  std::vector<std::thread> threads;
  try {
    while (threads.size() + 1 < count) threads.emplace_back(std::ref(work));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  work();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace whittle
