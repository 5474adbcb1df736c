#include "support/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>

#include "support/error.h"

namespace whittle {
namespace {

[[noreturn]] void fail(const char* action, const std::string& path) {
  throw Error(std::string("cannot ") + action + " " + path + ": " + std::strerror(errno));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int number() const { return number_; }
  /// A network file system may report a failed write only here.
  bool close_now() { return close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

/// Before Linux 6.10 only a privileged process may link a descriptor itself.
bool give_name(const Descriptor& file, const std::string& path) {
  if (linkat(file.number(), "", AT_FDCWD, path.c_str(), AT_EMPTY_PATH) == 0) return true;
  const std::string unnamed = "/proc/self/fd/" + std::to_string(file.number());
  return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

/// Makes signals wait, so that none leaves a temporary file behind.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// A name for a file on its way to another name. What it still names at the end is removed.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() {
    if (!path_.empty()) unlink(path_.c_str());
  }

  /// `create` must fail for a name that is taken: containers that share a folder have equal ids.
  template <typename Create>
  bool claim(const std::string& folder, const Create& create) {
    const std::string stem = folder + ".whittle-" + std::to_string(gettid()) + "-";
    for (unsigned attempt = 0;; ++attempt) {
      std::string path = stem + std::to_string(attempt) + ".tmp";
      if (create(path)) {
        path_ = std::move(path);
        return true;
      }
      if (errno != EEXIST) return false;
    }
  }

  /// A rename over a file makes ext4 start writing to disk while it holds the folder's lock, which
  /// other threads wait for. An exchange does not.
  bool move_to(const std::string& path) {
    if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0) {
      return true;
    }
    if (rename(path_.c_str(), path.c_str()) != 0) return false;
    path_.clear();
    return true;
  }

 private:
  SignalsHeld signals_;
  std::string path_;
};

/// `old_mode` is that of the regular file at `path`, if there is one.
void write_whole(const std::string& path, std::string_view bytes, std::optional<mode_t> old_mode) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const auto fill = [&](const Descriptor& file) {
    if (file.number() < 0) return false;
    if (old_mode) fchmod(file.number(), *old_mode & ALLPERMS);
    return write_all(file.number(), bytes);
  };
  // Where the file system can, a file gets its first name only once it is whole. Making it then
  // needs no lock on the folder either.
  const Descriptor unnamed(open((folder + ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  const bool is_filled = fill(unnamed);
  const auto link_as = [&](const std::string& name) { return give_name(unnamed, name); };
  if (is_filled && !old_mode && link_as(path)) return;

  TemporaryName temporary;
  if (!is_filled || !temporary.claim(folder, link_as)) {
    int number = -1;
    temporary.claim(folder, [&](const std::string& name) {
      number = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      return number >= 0;
    });
    Descriptor named(number);
    if (!fill(named) || !named.close_now()) fail("write", path);
  }
  if (!temporary.move_to(path)) fail("write", path);
}

}  // namespace

std::string read_file(const std::string& path, size_t max_bytes) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail("read", path);
  const auto check_size = [&](size_t size) {
    if (size <= max_bytes) return;
    throw Error(path + " is larger than the limit of " + std::to_string(max_bytes >> 20) + " MiB");
  };
  check_size(status.st_size);

  // With one byte to spare, the read that gets all of a regular file also shows that it ends there.
  std::string bytes(status.st_size + 1, '\0');
  size_t size = 0;
  while (true) {
    if (size == bytes.size()) bytes.resize(std::min(2 * size + 4096, max_bytes + 1));
    const ssize_t got = read(file.number(), bytes.data() + size, bytes.size() - size);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail("read", path);
    if (got > 0) check_size(size += got);
    if (got > 0 && S_ISREG(status.st_mode) && std::cmp_equal(size, status.st_size)) break;
  }
  bytes.resize(size);
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  if (path == "-" || path == "/dev/stdout") {
    if (!write_all(STDOUT_FILENO, bytes)) fail("write", "standard output");
    return;
  }
  struct stat status{};
  bool exists = lstat(path.c_str(), &status) == 0;
  const bool is_link = exists && S_ISLNK(status.st_mode);
  if (is_link) exists = stat(path.c_str(), &status) == 0;

  // Devices, pipes and dangling links cannot be replaced by a rename.
  if (exists ? !S_ISREG(status.st_mode) : is_link) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (file.number() < 0 || !write_all(file.number(), bytes)) fail("write", path);
    return;
  }

  write_whole(is_link ? std::filesystem::canonical(path).string() : path, bytes,
              exists ? std::optional(status.st_mode) : std::nullopt);
}

}  // namespace whittle
