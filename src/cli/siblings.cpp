#include "cli/siblings.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "cli/interrupts.h"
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
  const std::string program = "whittle-" + std::string(name);
  std::error_code lacks_proc;
  std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", lacks_proc);
  return access(path.replace_filename(program).c_str(), X_OK) == 0 ? path.string() : program;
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

SiblingResult run_sibling(std::string_view name, std::vector<std::string> arguments,
                          std::string_view input) {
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
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t blocked = deferred_interrupts();
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  // If our caller ignores SIGCHLD then so do we, and the child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  pid_t child = 0;
  const int cause =
      posix_spawnp(&child, program.c_str(), &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail_to_run(program, cause);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("wait for " + program, errno);
  }
  return {status, out.bytes(), messages.bytes()};
}

std::string filter_through(std::string_view name, std::vector<std::string> arguments,
                           std::string_view input, std::string_view fault) {
  auto [status, output, message] = run_sibling(name, std::move(arguments), input);
  if (status == 0) return std::move(output);
  if (WIFSIGNALED(status)) {
    throw Error("whittle-" + std::string(name) + " ended: " + strsignal(WTERMSIG(status)));
  }
  message.resize(message.find_last_not_of('\n') + 1);
  throw Error(std::string(fault) + message);
}

}  // namespace whittle::cli
