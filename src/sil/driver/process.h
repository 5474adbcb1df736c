#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace whittle::sil {

/// A fresh folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string file(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string diagnostics;  ///< What it wrote to standard error.
};

/// Runs swiftc from the PATH, without a shell. Throws Error if there is none.
ProcessResult run_swiftc(std::vector<std::string> arguments);

}  // namespace whittle::sil
