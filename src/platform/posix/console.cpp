#include "platform/console.h"

#include "platform/posix/descriptor.h"

namespace whittle {

void print_diagnostic(std::string_view text) { write_all(STDERR_FILENO, text); }

bool are_diagnostics_on_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace whittle
