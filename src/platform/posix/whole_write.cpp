#include "platform/posix/whole_write.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <tuple>

#include "platform/posix/descriptor.h"
#include "platform/posix/extensions.h"

namespace whittle {
namespace {

/// Makes signals wait, so that none leaves a temporary or half-written file behind.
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
    const int cause = errno;
    if (!path_.empty()) unlink(path_.c_str());
    errno = cause;
  }

  /// `create` must fail for a name that is taken, as by another thread, or by a process with the
  /// same id in another container.
  template <typename Create>
  bool claim(const std::string& folder, const Create& create) {
    const std::string stem = folder + ".whittle-" + std::to_string(getpid()) + "-";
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
  /// other threads wait for. An exchange does not, but a power cut may then leave the file empty.
  bool move_to(const std::string& path, bool may_exchange) {
    if (may_exchange && exchange_names(path_, path)) return true;
    if (rename(path_.c_str(), path.c_str()) != 0) return false;
    path_.clear();
    return true;
  }

 private:
  SignalsHeld signals_;
  std::string path_;
};

/// Both steps may fail: only root can give a file away, and some file systems have no modes.
void copy_permissions(const struct stat& old, const Descriptor& file) {
  std::ignore = fchown(file.number(), old.st_uid, old.st_gid);
  fchmod(file.number(), old.st_mode & 07777);
}

bool overwrite_start(const Descriptor& file, Contents bytes, off_t new_size) {
  const bool is_written = lseek(file.number(), 0, SEEK_SET) == 0 && write_all(file.number(), bytes);
  return is_written && ftruncate(file.number(), new_size) == 0;
}

}  // namespace

bool write_by_rename(const std::string& path, Contents bytes, const struct stat* old,
                     bool is_irreplaceable) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const auto fill = [&](const Descriptor& file) {
    if (file.number() < 0) return false;
    if (old != nullptr) copy_permissions(*old, file);
    return write_all(file.number(), bytes);
  };
  // Where the file system can, a file gets its first name only once it is whole. Making it then
  // needs no lock on the folder either.
  const Descriptor unnamed(open_unnamed_file(folder + "."));
  const bool is_filled = fill(unnamed);
  const auto link_as = [&](const std::string& name) { return give_name(unnamed, name); };
  if (is_filled && old == nullptr && link_as(path)) return true;

  TemporaryName temporary;
  if (!is_filled || !temporary.claim(folder, link_as)) {
    int number = -1;
    temporary.claim(folder, [&](const std::string& name) {
      number = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      return number >= 0;
    });
    Descriptor named(number);
    if (!fill(named) || !named.close_now()) return false;
  }
  return temporary.move_to(path, /*may_exchange=*/!is_irreplaceable);
}

bool write_in_place(const std::string& path, Contents bytes) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  struct stat status{};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) return false;
  std::string overwritten(std::min<uint64_t>(status.st_size, bytes.size()), '\0');
  const Descriptor source(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const bool is_saved =
      read(source.number(), overwritten.data(), overwritten.size()) == std::ssize(overwritten);

  const SignalsHeld signals;
  if (overwrite_start(file, bytes, static_cast<off_t>(bytes.size()))) return file.close_now();
  // Cutting the file back comes first, to free the space that the rest may need.
  const int cause = errno;
  if (ftruncate(file.number(), is_saved ? status.st_size : 0) == 0 && is_saved) {
    overwrite_start(file, overwritten, status.st_size);
  }
  errno = cause;
  return false;
}

}  // namespace whittle
