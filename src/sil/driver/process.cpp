#include "sil/driver/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/file.h"

namespace whittle::sil {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "whittle-XXXXXX";
  if (!mkdtemp(pattern.data()))
    throw Error("cannot create " + pattern + ": " + std::strerror(errno));
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

ProcessResult run_swiftc(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "swiftc");
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const TemporaryFolder folder;
  const std::string log = folder.file("diagnostics");
  const std::string output = folder.file("output");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv.front(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) {
    throw Error("this command needs swiftc, which is not on the PATH; install Swift 6.3");
  }
  if (error != 0) throw Error(std::string("cannot run swiftc: ") + std::strerror(error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw Error(std::string("cannot wait for swiftc: ") + std::strerror(errno));
  }
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, read_file(output), read_file(log)};
}

}  // namespace whittle::sil
