#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "platform/posix/extensions.h"
#include "platform/resources.h"

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#endif

namespace whittle {

int open_unnamed_file(const std::string& /*folder*/) { return -1; }
bool give_name(const Descriptor& /*unnamed*/, const std::string& /*path*/) { return false; }
bool exchange_names(const std::string& /*a*/, const std::string& /*b*/) { return false; }
bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }
bool is_open_for_writing(const std::string& /*path*/) { return false; }
void reserve_heap_for(const std::string& /*input*/) {}

bool holds_descriptor_links(const std::string& folder) {
  return folder.starts_with("/dev/fd/") || folder.starts_with("/proc/");
}

bool ignores_case([[maybe_unused]] const std::string& folder) {
#if defined(__EMSCRIPTEN__)
  return emscripten_run_script_int("process.platform !== 'linux'") != 0;
#elif defined(_PC_CASE_SENSITIVE)
  std::filesystem::path path = folder;
  while (access(path.c_str(), F_OK) != 0 && path.has_relative_path()) path = path.parent_path();
  return pathconf((path / ".").c_str(), _PC_CASE_SENSITIVE) != 1;
#else
  return false;
#endif
}

size_t usable_cores() {
  return kHasThreads ? std::max(std::thread::hardware_concurrency(), 1U) : 1;
}

}  // namespace whittle
