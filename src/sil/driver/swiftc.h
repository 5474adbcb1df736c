#pragma once

#include <string>
#include <vector>

#include "platform/linux/process.h"
#include "sil/ir/module.h"

/// The two ends of the round trip: from Swift source to SIL text, and from that to a program.
namespace whittle::sil {

struct SwiftOptions {
  std::vector<std::string> sources;
  std::string module_name = "main";
  std::vector<std::string> swiftc_flags;  ///< For every run of swiftc.
};

/// Runs swiftc, by default from the PATH. Throws Error if there is none.
ProcessResult run_swiftc(std::vector<std::string> arguments, std::string compiler = "swiftc");

/// The path, spelled so that swiftc takes it neither for a flag nor for a response file.
std::string as_operand(const std::string& path);

/// The sources' SIL in ownership SSA, with operand types and source locations, and mended so that
/// swiftc reads it back. Passes on swiftc's warnings, and throws Error with its errors.
std::string emit_sil(const SwiftOptions& options, Stage stage);

/// Compiles and links SIL text of either stage.
ProcessResult compile_sil(const std::string& text, const SwiftOptions& options,
                          const std::string& program);

/// Compiles the sources as swiftc alone would.
ProcessResult compile_sources(const SwiftOptions& options, const std::string& output);

/// The output is LLVM IR, not optimized.
ProcessResult emit_llvm_of_sil(const std::string& text, const SwiftOptions& options);
/// The same for the sources. Throws Error with swiftc's errors.
std::string emit_llvm_of_sources(const SwiftOptions& options);

}  // namespace whittle::sil
