#include "cli/siblings.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "support/error.h"

namespace whittle::cli {
namespace {

[[noreturn]] void fail(const std::string& action, int cause) {
  throw Error("cannot " + action + ": " + std::strerror(cause));
}

/// A child's stream. Unlike a pipe it never fills, so nobody waits on it.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {}) : number_(memfd_create("whittle", MFD_CLOEXEC)) {
    if (number_ < 0) fail("make a file in memory", errno);
    if (pwrite(number_, bytes.data(), bytes.size(), 0) == std::ssize(bytes)) return;
    close(number_);
    fail("fill a file in memory", ENOMEM);
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(number_); }

  int number() const { return number_; }

  std::string bytes() const {
    std::string bytes(lseek(number_, 0, SEEK_END), '\0');
    if (pread(number_, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
      fail("read a file in memory", errno);
    }
    return bytes;
  }

 private:
  int number_;
};

/// A whittle that was copied elsewhere, say as spirv-opt, gets the bare name, for the PATH.
std::string sibling_path(std::string_view name) {
  std::string path(PATH_MAX, '\0');
  if (readlink("/proc/self/exe", path.data(), path.size()) < 0) {
    fail("find whittle's folder", errno);
  }
  path.resize(path.rfind('/') + 1);
  const std::string program = "whittle-" + std::string(name);
  return access((path + program).c_str(), F_OK) == 0 ? path + program : program;
}

[[noreturn]] void fail_to_run(const std::string& program, int cause) {
  if (cause != ENOENT) fail("run " + program, cause);
  throw Error("this needs " + program + ", which is neither in whittle's folder nor on the PATH");
}

}  // namespace

void become_sibling(char** argv) {
  const std::string program = sibling_path(argv[0]);
  execvp(program.c_str(), argv);
  fail_to_run(program, errno);
}

std::string filter_through(std::string_view name, std::vector<std::string> arguments,
                           std::string_view input, std::string_view fault) {
  std::string program = sibling_path(name);
  std::vector<char*> argv{program.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const MemoryFile in(input);
  const MemoryFile out;
  const MemoryFile messages;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.number(), STDERR_FILENO);
  pid_t child = 0;
  const int cause = posix_spawnp(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail_to_run(program, cause);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("wait for " + program, errno);
  }
  if (status == 0) return out.bytes();
  if (WIFSIGNALED(status)) throw Error(program + " ended: " + strsignal(WTERMSIG(status)));
  std::string message = messages.bytes();
  message.resize(message.find_last_not_of('\n') + 1);
  throw Error(std::string(fault) + message);
}

}  // namespace whittle::cli
