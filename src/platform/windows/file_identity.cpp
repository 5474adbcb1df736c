#include "platform/file_identity.h"

#include "platform/windows/win32.h"

// An identity is a real path in capitals. File numbers would not do: those of ReFS and of some
// network drives are not unique.

namespace whittle {
namespace {

/// The real path of the nearest folder that exists, and the names that lead down from it.
std::wstring resolve_folder(std::wstring folder) {
  std::wstring names;
  while (folder.ends_with(L'\\')) folder.pop_back();
  while (true) {
    std::wstring real = File(folder + L'\\', 0).real_path();
    if (real.ends_with(L'\\')) real.pop_back();
    const size_t separator = folder.rfind(L'\\');
    if (!real.empty()) return real + names;
    if (separator == std::wstring::npos) return folder + names;
    names.insert(0, folder, separator);
    folder.resize(separator);
  }
}

}  // namespace

std::optional<std::string> FileIdentifier::identify(const std::string& path) {
  const std::wstring native = native_path(path);
  // Opening a pipe would use up its one connection.
  if (native.empty() || is_device_path(native)) return std::nullopt;
  if (const std::wstring real = File(native, 0).real_path(); !real.empty()) {
    return to_utf8(without_case(real));
  }
  const size_t separator = native.rfind(L'\\');
  if (std::string folder = to_utf8(native.substr(0, separator)); folder != last_folder_) {
    last_folder_ = std::move(folder);
    folder_identity_ = to_utf8(without_case(resolve_folder(native.substr(0, separator))));
  }
  return folder_identity_ + to_utf8(without_case(native.substr(separator)));
}

bool is_new_and_keeps_names_apart(const std::string& /*folder*/) { return false; }

}  // namespace whittle
