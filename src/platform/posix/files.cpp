#include "platform/files.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>

#include "platform/posix/descriptor.h"
#include "platform/posix/extensions.h"
#include "platform/posix/whole_write.h"
#include "support/error.h"

namespace whittle {
namespace {

[[noreturn]] void fail(const char* action, const std::string& path) {
  throw Error(std::string("cannot ") + action + " " + path + ": " + std::strerror(errno));
}

/// The name that the symbolic links at `path` lead to, whether or not a file has it. There is none
/// for the likes of /dev/fd/3, which stand for an open file.
std::optional<std::string> linked_name(std::filesystem::path path) {
  for (int count = 0; count < kMaxLinks; ++count) {
    std::error_code is_no_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    if (holds_descriptor_links(path.parent_path() / ".")) break;
    path = path.parent_path() / target;
  }
  return std::nullopt;
}

/// Whether the fault lies with the name or its folder, so that the file itself may be writable.
bool forbids_renaming(int cause) {
  return cause == EBUSY || cause == EXDEV || cause == EACCES || cause == EPERM || cause == EROFS;
}

bool write_device(const std::string& path, Contents bytes, bool waits_for_reader) {
  const Descriptor file(
      open(path.c_str(), O_WRONLY | O_CLOEXEC | (waits_for_reader ? 0 : O_NONBLOCK)));
  if (file.number() < 0 && errno == ENXIO && std::filesystem::is_fifo(path)) {
    throw Error("cannot write " + path + ": it is a pipe that nothing reads");
  }
  return file.number() >= 0 && fcntl(file.number(), F_SETFL, 0) == 0 &&
         write_all(file.number(), bytes);
}

/// A rename would not ask for the file's permission, and neither would a write by root.
void require_write_bit(const std::string& path, const struct stat& status) {
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) {
    throw Error("cannot write " + path + ": it is read-only");
  }
}

bool write_over(const std::string& path, Contents bytes, const struct stat& old, bool is_source) {
  require_write_bit(path, old);
  if (!may_write(path)) return false;

  // Writing in place would also change the file's other hard links, and one may be an input.
  const bool has_one_name = old.st_nlink == 1;
  if (has_one_name && (old.st_size == 0 || is_open_for_writing(path))) {
    return write_in_place(path, bytes);
  }
  if (write_by_rename(path, bytes, &old, is_source)) return true;
  return has_one_name && forbids_renaming(errno) && write_in_place(path, bytes);
}

bool names_file(const char* path, const struct stat& file) {
  struct stat status{};
  return stat(path, &status) == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino;
}

bool write_named(const std::string& path, Contents bytes, WriteOptions options) {
  struct stat status{};
  bool exists = lstat(path.c_str(), &status) == 0;
  const bool is_link = exists && S_ISLNK(status.st_mode);
  if (is_link) exists = stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) return false;
  if (exists && !S_ISREG(status.st_mode))
    return write_device(path, bytes, options.waits_for_reader);

  const std::optional<std::string> name = is_link ? linked_name(path) : path;
  if (!name) return write_in_place(path, bytes);
  if (exists) return write_over(*name, bytes, status, names_file(options.source, status));
  return write_by_rename(*name, bytes, /*old=*/nullptr, /*is_irreplaceable=*/false);
}

}  // namespace

std::string read_file(const std::string& path, size_t max_bytes) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail("read", path);
  require_size_within(max_bytes, status.st_size, path);

  // With one byte to spare, the read that gets all of a regular file also shows that it ends there.
  std::string bytes(status.st_size + 1, '\0');
  size_t size = 0;
  while (true) {
    if (size == bytes.size()) bytes.resize(std::min(2 * size + 4096, max_bytes + 1));
    const ssize_t got = read(file.number(), bytes.data() + size, bytes.size() - size);
    if (got == 0) break;
    if (got < 0 && !may_retry()) fail("read", path);
    if (got > 0) require_size_within(max_bytes, size += got, path);
    if (got > 0 && S_ISREG(status.st_mode) && std::cmp_equal(size, status.st_size)) break;
  }
  bytes.resize(size);
  return bytes;
}

bool is_standard_output(std::string_view path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void refuse_read_only(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) require_write_bit(path, status);
}

void write_file(const std::string& path, Contents bytes, WriteOptions options) {
  if (is_standard_output(path)) {
    if (!write_all(STDOUT_FILENO, bytes)) fail("write", "standard output");
    return;
  }
  if (options.only_if_changed && file_holds(path, bytes)) return;
  if (!write_named(path, bytes, options)) fail("write", path);
}

bool is_regular_file(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool file_holds(const std::string& path, Contents bytes) {
  // Even opening a pipe or a device has effects.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      std::cmp_not_equal(status.st_size, bytes.size())) {
    return false;
  }
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.number() >= 0 && bytes.for_each_piece([&](std::string_view piece) {
    std::string old(piece.size(), '\0');
    return read(file.number(), old.data(), old.size()) == std::ssize(old) && old == piece;
  });
}

bool is_name_taken(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

}  // namespace whittle
