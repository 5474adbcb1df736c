#include "cli/siblings.h"

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "cli/interrupts.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

/// Prefers the program in whittle's own folder. A whittle that was copied elsewhere, say as
/// spirv-opt, has none there and relies on the PATH.
Program sibling(std::string_view name) {
  const std::string program = "whittle-" + std::string(name);
  std::error_code lacks_proc;
  std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", lacks_proc);
  const bool is_beside_us = access(path.replace_filename(program).c_str(), X_OK) == 0;
  return {is_beside_us ? path.string() : program,
          "this needs " + program + ", which is neither in whittle's folder nor on the PATH"};
}

}  // namespace

void become_sibling(char** argv) { replace_process(sibling(argv[0]), argv); }

ProcessResult run_sibling(std::string_view name, std::vector<std::string> arguments,
                          std::string_view input) {
  return run_process(sibling(name), std::move(arguments),
                     {.input = input, .blocked_signals = deferred_interrupts()});
}

std::string filter_through(std::string_view name, std::vector<std::string> arguments,
                           std::string_view input, std::string_view fault) {
  ProcessResult result = run_sibling(name, std::move(arguments), input);
  if (result.succeeded()) return std::move(result.output);
  if (result.signal != 0) {
    throw Error("whittle-" + std::string(name) + " ended: " + strsignal(result.signal));
  }
  const std::string& message = result.diagnostics;
  throw Error(std::string(fault) + message.substr(0, message.find_last_not_of('\n') + 1));
}

}  // namespace whittle::cli
