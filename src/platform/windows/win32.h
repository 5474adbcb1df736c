#pragma once

// What the files of this folder share. No other folder includes windows.h, whose macros take
// names such as MemoryBarrier.

#include <windows.h>

#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace whittle {

std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// The absolute path, in the \\?\ form that lifts the limit of 260 characters. It is empty, and so
/// names nothing, if `path` is not UTF-8.
std::wstring native_path(const std::string& path);

/// Whether a native path is that of a device or a pipe, such as NUL.
inline bool is_device_path(const std::wstring& path) { return path.starts_with(LR"(\\.\)"); }

/// As Windows compares names.
std::wstring without_case(std::wstring text);

/// What the last failed call of this thread has left.
std::error_code last_error();

/// Owns an open file, or the INVALID_HANDLE_VALUE of a failed call.
class File {
 public:
  /// Others may go on reading, writing and deleting it. Without `access`, it may be a folder.
  File(const std::wstring& path, DWORD access, DWORD disposition = OPEN_EXISTING,
       SECURITY_ATTRIBUTES* security = nullptr);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  /// Keeps the last error, which may still have to explain a failure.
  ~File();

  explicit operator bool() const { return handle_ != INVALID_HANDLE_VALUE; }
  HANDLE handle() const { return handle_; }
  /// There is none for a device or a pipe.
  std::optional<BY_HANDLE_FILE_INFORMATION> status() const;
  /// Its native path, without links, short names or substituted drives. Empty after a failure.
  std::wstring real_path() const;

 private:
  HANDLE handle_;
};

bool write_all(HANDLE handle, std::string_view bytes);

/// A console gets the characters that the UTF-8 stands for, and anything else gets the bytes.
bool write_standard_stream(DWORD stream, std::string_view bytes);

/// While it lives, an interrupt waits, so that none leaves a temporary or half-written file behind.
class InterruptsHeld {
 public:
  InterruptsHeld();
  InterruptsHeld(const InterruptsHeld&) = delete;
  InterruptsHeld& operator=(const InterruptsHeld&) = delete;
  ~InterruptsHeld();
};

/// Calls one of the many functions that fill a buffer with text, or else return the size it needs.
template <typename Fill>
std::wstring filled_by(const Fill& fill) {
  std::wstring text(MAX_PATH, L'\0');
  while (true) {
    const size_t room = text.size();
    text.resize(fill(text.data(), static_cast<DWORD>(room)));
    if (text.size() <= room) return text;
  }
}

}  // namespace whittle
