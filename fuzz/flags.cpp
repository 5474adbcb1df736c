// Reads any text as a flag file and as a list of variants, and runs what it asks for on a shader.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "api/run.h"
#include "cli/command_line.h"
#include "support/error.h"
#include "validated_run.h"

namespace whittle::fuzz {
namespace {

constexpr uint32_t kShader[] = {
#include "flags_shader.inc"
};

/// The path of a file in memory that now holds `text`.
std::string saved(std::string_view text) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, text.data(), text.size(), 0) != std::ssize(text)) {
    std::abort();
  }
  return "/proc/self/fd/" + std::to_string(file);
}

/// Such a flag would have the parser open whatever path the fuzzer has made up.
bool names_a_file(std::string text) {
  std::erase(text, '"');
  return text.find("--variants") != std::string::npos;
}

void exercise(const char* option, const std::string& path) {
  const char* const arguments[] = {option, path.c_str(), "-o", "unused"};
  cli::CommandLine command;
  try {
    command = cli::parse_command_line(arguments, cli::Mode::Modules);
    if (command.variants.are_given()) {
      api::specialize_first(command.request,
                            command.variants[command.variants.size() - 1].assignments);
    }
  } catch (const Error&) {
    return;
  }
  const api::Watch watch{.keeps_remarks = true,
                         .list_ir = [](std::string_view, const std::string&) {}};
  if (!command.request.steps.empty()) {
    optimize_and_validate(api::as_bytes(kShader), command.request, watch);
  }
}

}  // namespace
}  // namespace whittle::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace whittle::fuzz;
  const std::string text(data, data + size);
  if (names_a_file(text)) return -1;
  const std::string path = saved(text);
  exercise("-Oconfig", path);
  exercise("--variants", path);
  return 0;
}
