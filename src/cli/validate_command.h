#pragma once

#include <span>

namespace whittle::cli {

/// `whittle validate`; returns whether all inputs are valid. `is_spirv_val` says that the program
/// was called by that name. Khronos's validator then judges what is beyond our coverage. Throws
/// Error.
bool run_validate_command(std::span<const char* const> words, bool is_spirv_val);

}  // namespace whittle::cli
