#pragma once

#include <span>
#include <string_view>

namespace whittle {

/// The program's entry point, which the platform's own calls. The first word is the program's path.
int program_main(std::span<const char* const> words);

/// Writes UTF-8 to standard error, in one piece. A failure is ignored: nowhere is left to tell it.
void print_diagnostic(std::string_view text);

bool are_diagnostics_on_terminal();

}  // namespace whittle
