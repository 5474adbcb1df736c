#include "cli/siblings.h"

#include <cstring>

#include "platform/linux/process.h"
#include "platform/posix/deferred_signals.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

/// Prefers the program in whittle's own folder. A whittle that was copied elsewhere, say as
/// spirv-opt, has none there and relies on the PATH.
Program sibling(std::string_view name) {
  const std::string program = "whittle-" + std::string(name);
  return {program_beside_this(program),
          "this needs " + program +
              ", which is neither in whittle's folder nor on the PATH; "
              "the package for x86-64 Linux has it"};
}

}  // namespace

void become_sibling(std::span<const char* const> words) {
  replace_process(sibling(words.front()), {words.begin() + 1, words.end()});
}

ProcessResult run_sibling(std::string_view name, std::vector<std::string> arguments,
                          std::string_view input) {
  return run_process(sibling(name), std::move(arguments),
                     {.input = input, .blocked_signals = deferred_signals()});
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
