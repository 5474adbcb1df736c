#pragma once

#include <span>

namespace whittle::cli {

/// `whittle link`, given the arguments after that word. Throws Error.
void run_link_command(std::span<const char* const> words);

}  // namespace whittle::cli
