#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace whittle {

struct Program {
  std::string path;             ///< Without a slash, it is looked up on the PATH.
  std::string missing_message;  ///< The text of the Error if there is no such program.
};

struct ProcessOptions {
  std::optional<std::string_view> input;    ///< Without it, the child shares our standard input.
  std::optional<sigset_t> blocked_signals;  ///< Without them, the child blocks those that we do.
  bool is_watched = false;  ///< All that it writes goes to our standard error, not to the result.
};

/// How a process ended.
struct ProcessEnd {
  int exit_status = -1;  ///< It stays -1 if a signal ended the process.
  int signal = 0;

  bool succeeded() const { return exit_status == 0; }
};

struct ProcessResult : ProcessEnd {
  std::string output;
  std::string diagnostics;  ///< What it wrote to standard error.
};

/// Runs a program without a shell, and waits for it. Throws Error if it cannot be started.
ProcessResult run_process(Program program, std::vector<std::string> arguments,
                          const ProcessOptions& options = {});

/// Replaces this process with the program. Throws Error.
[[noreturn]] void replace_process(Program program, std::vector<std::string> arguments);

/// The path of the program `name` in this one's own folder, or else `name` alone.
std::string program_beside_this(const std::string& name);

/// Calls `work` in a copy of this process, which then ends. Throws Error.
pid_t fork_process(const std::function<void()>& work);

/// Throws Error.
ProcessEnd wait_for_process(pid_t child);

}  // namespace whittle
