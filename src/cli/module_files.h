#pragma once

// A file holds assembly text if its name ends in ".spvasm" of any case, and a binary otherwise.
// An input may spell its binary in hexadecimal; see hex_input.h.

#include <string>
#include <string_view>

#include "api/assembly_map.h"
#include "api/validation.h"

namespace whittle::cli {

bool is_module_name(std::string_view path);

/// What messages call an input.
inline std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

struct ModuleFile {
  std::string binary;
  std::string assembly;  ///< Empty unless the file holds that.

  api::AssemblyMap map() const { return {assembly, binary}; }
};

/// The module in a file. Assembly gets the version that its header comment states, or else the
/// newest of `target_env`, which may be empty. Throws an Error that names the file.
ModuleFile load_module(const std::string& path, const std::string& target_env);

/// What a file of this name holds for the binary. Throws Error.
std::string file_bytes(const std::string& path, std::string_view binary);

/// Runs Khronos's validator with these options. Throws an Error of `fault` and its verdict.
void validate_with_khronos(std::string_view binary, const std::string& target_env,
                           const spirv::ValidationOptions& options, std::string_view fault);

}  // namespace whittle::cli
