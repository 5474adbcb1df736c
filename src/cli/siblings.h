#pragma once

// Whatever needs a shared library is a program of its own in whittle's folder or on the PATH, so
// that it costs a plain run no start-up time.

#include <string>
#include <string_view>
#include <vector>

#include "support/process.h"

namespace whittle::cli {

/// Replaces this process with the program whittle-`argv[0]`. Throws Error.
[[noreturn]] void become_sibling(char** argv);

/// Runs whittle-`name` on `input`. Throws an Error if it cannot be started.
ProcessResult run_sibling(std::string_view name, std::vector<std::string> arguments,
                          std::string_view input = {});

/// Runs whittle-`name` on `input` and returns what it writes. If it fails, throws an Error of
/// `fault` and its message.
std::string filter_through(std::string_view name, std::vector<std::string> arguments,
                           std::string_view input, std::string_view fault);

}  // namespace whittle::cli
