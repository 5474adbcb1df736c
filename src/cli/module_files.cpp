#include "cli/module_files.h"

#include <algorithm>

#include "api/request.h"
#include "cli/hex_input.h"
#include "cli/siblings.h"
#include "cli/text.h"
#include "platform/files.h"
#include "support/ascii.h"

namespace whittle::cli {
namespace {

constexpr const char* kNewestEnvironment = "spv1.6";

bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         std::ranges::equal(path.substr(path.size() - extension.size()), extension, {},
                            ascii_lower);
}

bool is_assembly_name(std::string_view path) { return has_extension(path, ".spvasm"); }

std::string or_newest(const std::string& target_env) {
  return target_env.empty() ? kNewestEnvironment : target_env;
}

/// A disassembler begins with comments, among them "; Version: 1.3".
std::string assembly_environment(std::string_view text, const std::string& target_env) {
  constexpr std::string_view kLabel = "Version:";
  while (const auto line = take_line(text)) {
    if (!line->starts_with(';')) break;
    const std::string_view comment = trim(line->substr(1));
    if (!comment.starts_with(kLabel)) continue;
    std::string stated = "spv" + std::string(trim(comment.substr(kLabel.size())));
    if (spirv::newest_version_in(stated)) return stated;
  }
  return or_newest(target_env);
}

}  // namespace

bool is_module_name(std::string_view path) {
  return has_extension(path, ".spv") || is_assembly_name(path);
}

ModuleFile load_module(const std::string& path, const std::string& target_env) {
  if (!is_assembly_name(path)) return {decode_if_hexadecimal(read_file(path), input_name(path))};
  std::string text = read_text(path);
  std::string binary = filter_through(
      "khronos", {"assemble", assembly_environment(text, target_env)}, text, path + ": ");
  return {std::move(binary), std::move(text)};
}

std::string file_bytes(const std::string& path, std::string_view binary) {
  if (!is_assembly_name(path)) return std::string(binary);
  return filter_through("khronos", {"disassemble", kNewestEnvironment}, binary,
                        "cannot write " + path + ": ");
}

void validate_with_khronos(std::string_view binary, const std::string& target_env,
                           const spirv::ValidationOptions& options, std::string_view fault) {
  std::vector<std::string> flags = api::validator_flags(options);
  flags.insert(flags.begin(), {"validate", or_newest(target_env)});
  filter_through("khronos", std::move(flags), binary, fault);
}

}  // namespace whittle::cli
