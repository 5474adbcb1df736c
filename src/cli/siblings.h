#pragma once

// Whatever needs a shared library is a program of its own in whittle's folder or on the PATH, so
// that it costs a plain run no start-up time.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {
struct ProcessResult;
}

namespace whittle::cli {

/// Replaces this process with the program whittle-`words[0]`, and gives it the rest. Throws Error.
[[noreturn]] void become_sibling(std::span<const char* const> words);

/// Runs whittle-`name` on `input`. Throws an Error if it cannot be started. Only Linux has this.
ProcessResult run_sibling(std::string_view name, std::vector<std::string> arguments,
                          std::string_view input = {});

/// Runs whittle-`name` on `input` and returns what it writes. If it fails, throws an Error of
/// `fault` and its message.
std::string filter_through(std::string_view name, std::vector<std::string> arguments,
                           std::string_view input, std::string_view fault);

}  // namespace whittle::cli
