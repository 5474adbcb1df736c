// Optimizes modules through spvtools::Optimizer, with the validator off.
//
//   library-client SECONDS FLAG... -- MODULE...
//
// The first line of output names the library that does the work. Each module then gets a line: the
// CPU seconds spent inside Run and the bytes that came out, or "refused". A module that takes more
// than SECONDS of CPU time ends the client with SIGPROF. With 0 there is no limit, and no timer or
// write comes between two modules: those system calls would slow a fast library by a tenth.

#include <dlfcn.h>
#include <sys/time.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <span>
#include <spirv-tools/optimizer.hpp>
#include <string>

#include "support/file.h"

namespace {

/// The process's clock would move only in ticks while the timer for SIGPROF runs.
double cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto separator = std::ranges::find(arguments, "--");
  if (separator == arguments.begin() || separator == arguments.end()) return 2;
  const itimerval limit{.it_interval = {}, .it_value = {std::stol(arguments.front()), 0}};
  const std::vector<std::string> flags(arguments.begin() + 1, separator);

  // The lines so far must outlive a crash of the library.
  const bool is_watched = limit.it_value.tv_sec != 0;
  if (is_watched) setlinebuf(stdout);
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "spvOptimizerRun"), &library);
  std::printf("%s\n", library.dli_fname);

  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  for (const std::string& path : std::span(separator + 1, arguments.end())) {
    const std::string bytes = whittle::read_file(path);
    std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
    std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
    // An optimizer of SPIRV-Tools runs only once.
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    // Some passes of SPIRV-Tools call the consumer without checking that there is one.
    optimizer.SetMessageConsumer([](auto&&...) {});
    if (!optimizer.RegisterPassesFromFlags(flags)) return 2;

    if (is_watched) setitimer(ITIMER_PROF, &limit, nullptr);
    const double start = cpu_seconds();
    const bool has_succeeded = optimizer.Run(words.data(), words.size(), &words, options);
    const double seconds = cpu_seconds() - start;
    if (has_succeeded) {
      std::printf("%.9f %zu\n", seconds, words.size() * sizeof(uint32_t));
    } else {
      std::puts("refused");
    }
  }
}
