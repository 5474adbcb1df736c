#include "platform/console.h"

#include "platform/posix/descriptor.h"

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#endif

namespace whittle {

void print_diagnostic(std::string_view text) { write_all(STDERR_FILENO, text); }

bool are_diagnostics_on_terminal() {
#ifdef __EMSCRIPTEN__
  // Its own isatty says yes to every standard stream.
  return emscripten_run_script_int("require('tty').isatty(2)") != 0;
#else
  return isatty(STDERR_FILENO) != 0;
#endif
}

}  // namespace whittle
