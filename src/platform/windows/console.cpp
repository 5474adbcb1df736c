#include "platform/console.h"

#include "platform/windows/win32.h"

namespace whittle {
namespace {

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) != 0;
}

}  // namespace

bool write_standard_stream(DWORD stream, std::string_view bytes) {
  HANDLE handle = GetStdHandle(stream);
  if (!is_console(handle)) return write_all(handle, bytes);
  const std::wstring text = to_utf16(bytes);
  DWORD written = 0;
  return WriteConsoleW(handle, text.data(), static_cast<DWORD>(text.size()), &written, nullptr) !=
         0;
}

void print_diagnostic(std::string_view text) { write_standard_stream(STD_ERROR_HANDLE, text); }

bool are_diagnostics_on_terminal() { return is_console(GetStdHandle(STD_ERROR_HANDLE)); }

}  // namespace whittle
