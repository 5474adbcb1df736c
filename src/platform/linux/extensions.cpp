#include "platform/posix/extensions.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "platform/resources.h"

namespace whittle {

int open_unnamed_file(const std::string& folder) {
  return open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
}

/// Before Linux 6.10 only a privileged process may link a descriptor itself.
bool give_name(const Descriptor& unnamed, const std::string& path) {
  if (linkat(unnamed.number(), "", AT_FDCWD, path.c_str(), AT_EMPTY_PATH) == 0) return true;
  const std::string link = "/proc/self/fd/" + std::to_string(unnamed.number());
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

// Not every C library has a function for this call.
bool exchange_names(const std::string& a, const std::string& b) {
  constexpr unsigned kRenameExchange = 2;
  return syscall(SYS_renameat2, AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), kRenameExchange) == 0;
}

bool may_write(const std::string& path) { return eaccess(path.c_str(), W_OK) == 0; }

/// Linux refuses a read lease on a file that any process has open for writing.
bool is_open_for_writing(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  // A writer that comes during the lease sends us a signal, and SIGURG is ignored by default.
  if (fcntl(file.number(), F_SETSIG, SIGURG) != 0) return false;
  if (fcntl(file.number(), F_SETLEASE, F_RDLCK) == 0) {
    fcntl(file.number(), F_SETLEASE, F_UNLCK);
    return false;
  }
  // Network file systems also refuse whenever their server has not granted the lease.
  constexpr uint32_t kCifsMagic = 0xFF534D42;  // Headers before Linux 5.17 lack these two.
  constexpr uint32_t kSmb2Magic = 0xFE534D42;
  struct statfs system{};
  if (errno != EAGAIN || fstatfs(file.number(), &system) != 0) return false;
  const auto type = static_cast<uint32_t>(system.f_type);
  return type != NFS_SUPER_MAGIC && type != kCifsMagic && type != kSmb2Magic;
}

bool holds_descriptor_links(const std::string& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

bool ignores_case(const std::string& /*folder*/) { return false; }

size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace whittle
