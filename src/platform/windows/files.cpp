#include "platform/files.h"

#include <algorithm>
#include <vector>

#include "platform/folders.h"
#include "platform/windows/win32.h"
#include "support/error.h"

namespace whittle {
namespace {

[[noreturn]] void fail(const char* action, const std::string& path) {
  std::string cause = last_error().message();
  if (to_utf8(to_utf16(path)) != path) cause = "its name is not UTF-8";
  if (is_folder(path)) cause = make_error_code(std::errc::is_a_directory).message();
  throw Error(std::string("cannot ") + action + " " + path + ": " + cause);
}

/// Reads to the end of the file, or to one byte past `max_bytes`.
bool read_all(HANDLE handle, std::string& bytes, size_t expected, size_t max_bytes) {
  bytes.resize(expected + 1);
  size_t size = 0;
  for (DWORD got = 1; got > 0 && size <= max_bytes; size += got) {
    if (size == bytes.size()) bytes.resize(std::min(2 * size + 4096, max_bytes + 1));
    const auto room = static_cast<DWORD>(bytes.size() - size);
    // A pipe reports its end as an error.
    if (ReadFile(handle, &bytes[size], room, &got, nullptr) == 0 &&
        GetLastError() != ERROR_BROKEN_PIPE) {
      return false;
    }
  }
  bytes.resize(size);
  return true;
}

bool write_contents(HANDLE handle, Contents bytes) {
  return bytes.for_each_piece([&](std::string_view piece) { return write_all(handle, piece); });
}

uint64_t size_of(const BY_HANDLE_FILE_INFORMATION& status) {
  return uint64_t{status.nFileSizeHigh} << 32 | status.nFileSizeLow;
}

/// Who may use the file. It is empty if that cannot be told.
std::vector<char> permissions_of(const std::wstring& path) {
  DWORD size = 0;
  GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> descriptor(size);
  if (GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, descriptor.data(), size, &size) ==
      0) {
    descriptor.clear();
  }
  return descriptor;
}

bool may_be_in_use(DWORD cause) {
  return cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
}

/// A virus scanner or an indexer opens each new file for a moment, and a rename fails meanwhile.
bool rename_patiently(const std::wstring& from, const std::wstring& to) {
  constexpr DWORD kLongestWaitMilliseconds = 512;
  for (DWORD wait = 1;; wait *= 2) {
    if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return true;
    if (!may_be_in_use(GetLastError()) || wait > kLongestWaitMilliseconds) return false;
    Sleep(wait);
  }
}

/// Nobody ever sees a part of the file. If the old one `is_irreplaceable`, the new bytes are stored
/// before the new name.
bool write_by_rename(const std::wstring& path, Contents bytes, std::vector<char> permissions,
                     bool is_irreplaceable) {
  SECURITY_ATTRIBUTES security{sizeof security, permissions.empty() ? nullptr : permissions.data()};
  const std::wstring stem = path.substr(0, path.rfind(L'\\') + 1) + L".whittle-" +
                            std::to_wstring(GetCurrentThreadId()) + L"-";
  std::wstring temporary;
  bool is_filled = false;
  for (unsigned attempt = 0;; ++attempt) {
    temporary = stem + std::to_wstring(attempt) + L".tmp";
    const File file(temporary, GENERIC_WRITE, CREATE_NEW, &security);
    if (!file && GetLastError() == ERROR_FILE_EXISTS) continue;
    if (!file) return false;
    is_filled = write_contents(file.handle(), bytes) &&
                (!is_irreplaceable || FlushFileBuffers(file.handle()) != 0);
    break;
  }
  if (is_filled && rename_patiently(temporary, path)) return true;
  const DWORD cause = GetLastError();
  DeleteFileW(temporary.c_str());
  SetLastError(cause);
  return false;
}

bool overwrite(const File& file, Contents bytes) {
  return SetFilePointerEx(file.handle(), {}, nullptr, FILE_BEGIN) != 0 &&
         write_contents(file.handle(), bytes) && SetEndOfFile(file.handle()) != 0;
}

/// After a failure it puts the old contents back.
bool write_in_place(const std::wstring& path, Contents bytes) {
  const File file(path, GENERIC_READ | GENERIC_WRITE);
  std::string old;
  if (!file || !read_all(file.handle(), old, 0, kMaxFileBytes)) return false;
  if (old.size() > kMaxFileBytes) {
    SetLastError(ERROR_SHARING_VIOLATION);
    return false;
  }
  if (overwrite(file, bytes)) return true;
  const DWORD cause = GetLastError();
  overwrite(file, old);
  SetLastError(cause);
  return false;
}

/// What has a name now.
struct OldFile {
  explicit OldFile(const std::wstring& path) {
    const File file(path, 0);
    status = file.status();
    if (status) real_path = file.real_path();
    if (real_path.empty()) real_path = path;
  }
  std::optional<BY_HANDLE_FILE_INFORMATION> status;
  std::wstring real_path;
};

bool write_named(const std::string& path, Contents bytes, const char* source) {
  const std::wstring native = native_path(path);
  if (native.empty() || is_device_path(native)) {
    const File device(native, GENERIC_WRITE);
    return device && write_contents(device.handle(), bytes);
  }
  const OldFile old(native);
  const InterruptsHeld interrupts;
  if (!old.status) return write_by_rename(native, bytes, {}, /*is_irreplaceable=*/false);

  refuse_read_only(path);
  // A rename would ask only for the folder's permission. Being in use is no reason to refuse yet.
  if (!File(old.real_path, GENERIC_WRITE) && GetLastError() == ERROR_ACCESS_DENIED) return false;
  // Writing in place would also change the file's other hard links, and one may be an input.
  const bool has_one_name = old.status->nNumberOfLinks == 1;
  if (has_one_name && size_of(*old.status) == 0 && write_in_place(old.real_path, bytes))
    return true;
  const std::wstring source_path = native_path(source);
  const bool is_source =
      !is_device_path(source_path) &&
      without_case(OldFile(source_path).real_path) == without_case(old.real_path);
  if (write_by_rename(old.real_path, bytes, permissions_of(old.real_path), is_source)) return true;
  return has_one_name && may_be_in_use(GetLastError()) && write_in_place(old.real_path, bytes);
}

}  // namespace

std::string read_file(const std::string& path, size_t max_bytes) {
  std::optional<File> file;
  if (path != "-" && !file.emplace(native_path(path), GENERIC_READ)) fail("read", path);
  const auto status = file ? file->status() : std::nullopt;
  const uint64_t expected = status ? size_of(*status) : 0;
  require_size_within(max_bytes, expected, path);
  std::string bytes;
  HANDLE handle = file ? file->handle() : GetStdHandle(STD_INPUT_HANDLE);
  if (!read_all(handle, bytes, static_cast<size_t>(expected), max_bytes)) fail("read", path);
  require_size_within(max_bytes, bytes.size(), path);
  return bytes;
}

bool is_standard_output(std::string_view path) { return path == "-"; }

void refuse_read_only(const std::string& path) {
  const DWORD attributes = GetFileAttributesW(native_path(path).c_str());
  if ((attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) ==
      FILE_ATTRIBUTE_READONLY) {
    throw Error("cannot write " + path + ": it is read-only");
  }
}

void write_file(const std::string& path, Contents bytes, WriteOptions options) {
  if (is_standard_output(path)) {
    const auto print = [](std::string_view piece) {
      return write_standard_stream(STD_OUTPUT_HANDLE, piece);
    };
    if (!bytes.for_each_piece(print)) fail("write", "standard output");
    return;
  }
  if (options.only_if_changed && file_holds(path, bytes)) return;
  if (!write_named(path, bytes, options.source)) fail("write", path);
}

bool is_regular_file(const std::string& path) {
  return is_name_taken(path) && !is_folder(path) && !is_device_path(native_path(path));
}

bool file_holds(const std::string& path, Contents bytes) {
  if (!is_regular_file(path)) return false;
  const File file(native_path(path), GENERIC_READ);
  const auto status = file ? file.status() : std::nullopt;
  if (!status || size_of(*status) != bytes.size()) return false;
  return bytes.for_each_piece([&](std::string_view piece) {
    std::string old(piece.size(), '\0');
    DWORD got = 0;
    return ReadFile(file.handle(), old.data(), static_cast<DWORD>(old.size()), &got, nullptr) !=
               0 &&
           got == old.size() && old == piece;
  });
}

bool is_name_taken(const std::string& path) {
  const std::wstring native = native_path(path);
  return is_device_path(native) || GetFileAttributesW(native.c_str()) != INVALID_FILE_ATTRIBUTES;
}

void remove_file(const std::string& path) { DeleteFileW(native_path(path).c_str()); }

}  // namespace whittle
