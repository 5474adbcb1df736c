#pragma once

#include <string>

#include "sil/driver/swiftc.h"
#include "sil/ir/module.h"

/// From Swift sources to one SIL file that stands alone, and from such a file to a program.
namespace whittle::sil {

/// The sources' SIL in ownership SSA, with operand types and source locations, and mended so that
/// swiftc reads it back. Passes on swiftc's warnings, and throws Error with its errors.
std::string emit_sil(const SwiftOptions& options, Stage stage);

/// Compiles and links SIL text of either stage.
ProcessResult compile_sil(const std::string& text, const SwiftOptions& options,
                          const std::string& program);

/// The output is LLVM IR, not optimized.
ProcessResult emit_llvm_of_sil(const std::string& text, const SwiftOptions& options);
/// The same for the sources. Throws Error with swiftc's errors.
std::string emit_llvm_of_sources(const SwiftOptions& options);

}  // namespace whittle::sil
