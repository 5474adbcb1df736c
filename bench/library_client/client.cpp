// Optimizes modules through spvtools::Optimizer, with the validator off, and prints the CPU seconds
// spent inside Run, the bytes that came out, and the library that did it.
//
//   library-client FLAG MODULE...

#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <ctime>
#include <span>
#include <spirv-tools/optimizer.hpp>

#include "support/file.h"

namespace {

double cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  double seconds = 0;
  size_t bytes_out = 0;
  for (const char* path : std::span(argv + 2, argv + argc)) {
    const std::string bytes = whittle::read_file(path);
    std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
    std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
    // An optimizer of SPIRV-Tools runs only once.
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    if (!optimizer.RegisterPassFromFlag(argv[1])) return 2;

    const double start = cpu_seconds();
    const bool has_succeeded = optimizer.Run(words.data(), words.size(), &words, options);
    seconds += cpu_seconds() - start;
    if (!has_succeeded) {
      std::fprintf(stderr, "%s: the optimizer failed\n", path);
      return 1;
    }
    bytes_out += words.size() * sizeof(uint32_t);
  }
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "spvOptimizerRun"), &library);
  std::printf("%.6f %zu %s\n", seconds, bytes_out, library.dli_fname);
}
