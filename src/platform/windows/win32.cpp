#include "platform/windows/win32.h"

#include <algorithm>

namespace whittle {
namespace {

int length_of(size_t size) { return static_cast<int>(size); }

}  // namespace

std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), length_of(text.size()), wide.data(),
                                  length_of(wide.size())));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  std::string narrow(3 * text.size(), '\0');
  narrow.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), length_of(text.size()), narrow.data(),
                                    length_of(narrow.size()), nullptr, nullptr));
  return narrow;
}

std::wstring native_path(const std::string& path) {
  std::wstring wide = to_utf16(path);
  if (to_utf8(wide) != path) return {};
  std::ranges::replace(wide, L'/', L'\\');
  if (wide.starts_with(LR"(\\?\)")) return wide;
  std::wstring full = filled_by([&](wchar_t* buffer, DWORD size) {
    return GetFullPathNameW(wide.c_str(), size, buffer, nullptr);
  });
  // \\.\C:\a.spv is a file, although it is spelt as a device is.
  if (is_device_path(full) && std::wstring_view(full).substr(4).find(L":\\") == 1) full.erase(0, 4);
  if (full.empty() || is_device_path(full)) return full;
  // Windows drops the dots and blanks that end the last name, so "out " must be "out" in "out /a".
  for (size_t at = full.size(); at > 1; --at) {
    const bool is_before_separator = at < full.size() && full[at] == L'\\';
    if (is_before_separator && (full[at - 1] == L' ' || full[at - 1] == L'.'))
      full.erase(at - 1, 1);
  }
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

std::wstring without_case(std::wstring text) {
  LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, text.data(), length_of(text.size()),
                text.data(), length_of(text.size()), nullptr, nullptr, 0);
  return text;
}

std::error_code last_error() {
  // The system's own messages come in its language and code page, and end in a line break.
  switch (const DWORD code = GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_ACCESS_DENIED: return make_error_code(std::errc::permission_denied);
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS: return make_error_code(std::errc::file_exists);
    case ERROR_DIRECTORY: return make_error_code(std::errc::not_a_directory);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return make_error_code(std::errc::no_space_on_device);
    default: {
      static const struct : std::error_category {
        const char* name() const noexcept override { return "windows"; }
        std::string message(int number) const override {
          const std::wstring text = filled_by([&](wchar_t* buffer, DWORD size) {
            return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                                  nullptr, number, 0, buffer, size, nullptr);
          });
          if (text.empty()) return "Windows error " + std::to_string(number);
          return to_utf8(text.substr(0, text.find_last_not_of(L". \r\n") + 1));
        }
      } category;
      return {static_cast<int>(code), category};
    }
  }
}

File::File(const std::wstring& path, DWORD access, DWORD disposition, SECURITY_ATTRIBUTES* security)
    : handle_(CreateFileW(path.c_str(), access,
                          FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, security,
                          disposition, access == 0 ? FILE_FLAG_BACKUP_SEMANTICS : 0, nullptr)) {}

File::~File() {
  const DWORD cause = GetLastError();
  if (*this) CloseHandle(handle_);
  SetLastError(cause);
}

std::optional<BY_HANDLE_FILE_INFORMATION> File::status() const {
  BY_HANDLE_FILE_INFORMATION status{};
  const bool is_known = *this && GetFileType(handle_) == FILE_TYPE_DISK &&
                        GetFileInformationByHandle(handle_, &status) != 0;
  return is_known ? std::optional(status) : std::nullopt;
}

std::wstring File::real_path() const {
  return filled_by([&](wchar_t* buffer, DWORD size) {
    return GetFinalPathNameByHandleW(handle_, buffer, size, 0);
  });
}

bool write_all(HANDLE handle, std::string_view bytes) {
  constexpr size_t kMostAtOnce = 1 << 24;
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce));
    if (WriteFile(handle, bytes.data(), size, &written, nullptr) == 0) return false;
  }
  return true;
}

}  // namespace whittle
