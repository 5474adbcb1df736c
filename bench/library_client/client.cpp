// Optimizes modules through spvtools::Optimizer. The flag --skip-validation switches the validator
// off.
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

#include <span>
#include <spirv-tools/optimizer.hpp>
#include <string>

#include "measure.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto separator = std::ranges::find(arguments, "--");
  if (separator == arguments.begin() || separator == arguments.end()) return 2;
  const itimerval limit{.it_interval = {}, .it_value = {std::stol(arguments.front()), 0}};
  std::vector<std::string> flags(arguments.begin() + 1, separator);

  // The lines so far must outlive a crash of the library.
  const bool is_watched = limit.it_value.tv_sec != 0;
  if (is_watched) setlinebuf(stdout);
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "spvOptimizerRun"), &library);
  std::printf("%s\n", library.dli_fname);

  spvtools::OptimizerOptions options;
  options.set_run_validator(std::erase(flags, "--skip-validation") == 0);
  for (const std::string& path : std::span(separator + 1, arguments.end())) {
    std::vector<uint32_t> words = read_words(path);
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
