#include <pthread.h>

#include <vector>

#include "platform/resources.h"

namespace whittle {

// std::thread cannot ask for a stack, and Apple's and musl's threads get a small one.
void run_on_threads(size_t count, std::function<void()> work) {
  constexpr size_t kStackBytes = 8 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const auto call = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  std::vector<pthread_t> threads;
  threads.reserve(count);
  for (pthread_t thread{};
       threads.size() + 1 < count && pthread_create(&thread, &attributes, call, &work) == 0;) {
    threads.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  work();
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

}  // namespace whittle
