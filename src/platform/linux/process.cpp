#include "platform/linux/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "platform/posix/descriptor.h"
#include "support/error.h"

namespace whittle {
namespace {

[[noreturn]] void fail_to(const std::string& action, int cause) {
  throw Error("cannot " + action + ": " + std::strerror(cause));
}

[[noreturn]] void fail_to_run(const Program& program, int cause) {
  if (cause == ENOENT) throw Error(program.missing_message);
  fail_to("run " + program.path, cause);
}

/// One of a child's standard streams. Unlike a pipe it never fills, so neither side has to wait.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {}) : file_(memfd_create("whittle", MFD_CLOEXEC)) {
    // The child's own children may write at the same time. Appending keeps all their lines.
    if (number() < 0 || fcntl(number(), F_SETFL, O_APPEND) != 0 || !write_all(number(), bytes) ||
        lseek(number(), 0, SEEK_SET) != 0) {
      fail_to("make a file in memory", errno);
    }
  }

  int number() const { return file_.number(); }

  std::string bytes() const {
    std::string bytes(lseek(number(), 0, SEEK_END), '\0');
    if (pread(number(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
      fail_to("read a file in memory", errno);
    }
    return bytes;
  }

 private:
  Descriptor file_;
};

std::vector<char*> argv_of(Program& program, std::vector<std::string>& arguments) {
  std::vector<char*> argv{program.path.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  return argv;
}

/// If our caller ignores SIGCHLD then so do we, and the system would discard a child's status.
void keep_statuses_of_children() { std::signal(SIGCHLD, SIG_DFL); }

}  // namespace

ProcessResult run_process(Program program, std::vector<std::string> arguments,
                          const ProcessOptions& options) {
  const std::vector<char*> argv = argv_of(program, arguments);
  const MemoryFile input(options.input.value_or(""));
  const MemoryFile output;
  const MemoryFile diagnostics;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (options.input) posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  if (options.is_watched) {
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  } else {
    posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, diagnostics.number(), STDERR_FILENO);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.blocked_signals) {
    posix_spawnattr_setsigmask(&attributes, &*options.blocked_signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  }
  keep_statuses_of_children();
  pid_t child = 0;
  const int cause = posix_spawnp(&child, argv.front(), &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail_to_run(program, cause);

  const ProcessEnd end = wait_for_process(child);
  ProcessResult result{end, output.bytes(), diagnostics.bytes()};
  // POSIX lets a failed start show only so, and under an emulator it does.
  constexpr int kCannotStart = 127;
  if (end.exit_status == kCannotStart && result.output.empty() && result.diagnostics.empty()) {
    fail_to_run(program, ENOENT);
  }
  return result;
}

void replace_process(Program program, std::vector<std::string> arguments) {
  execvp(program.path.c_str(), argv_of(program, arguments).data());
  fail_to_run(program, errno);
}

std::string program_beside_this(const std::string& name) {
  std::error_code lacks_proc;
  std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", lacks_proc);
  return access(path.replace_filename(name).c_str(), X_OK) == 0 ? path.string() : name;
}

pid_t fork_process(const std::function<void()>& work) {
  keep_statuses_of_children();
  // Both processes would otherwise write what is still buffered.
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) fail_to("start a process", errno);
  if (child > 0) return child;
  // An exception must not carry the child back into the caller's code.
  [&]() noexcept { work(); }();
  _exit(0);
}

ProcessEnd wait_for_process(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail_to("wait for a process", errno);
  }
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.exit_status = WEXITSTATUS(status)};
}

}  // namespace whittle
