#include "platform/linux/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/error.h"

namespace whittle {

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string pattern = std::filesystem::temp_directory_path(error) / "whittle-XXXXXX";
  if (error) throw Error("cannot use the folder that TMPDIR names: " + error.message());
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error("cannot make " + pattern + ": " + std::strerror(errno));
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace whittle
