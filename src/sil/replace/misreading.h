#pragma once

#include <string>
#include <string_view>

#include "sil/replace/llvm_text.h"

namespace whittle::sil {

/// SIL text names a method without its argument labels, and a type without its module or scope.
/// Where two then look alike, swiftc silently takes one for the other. The text cannot show that,
/// but the function's LLVM IR does.
///
/// Both modules are compiled without optimization. Says how the function differs between them, or
/// nothing.
std::string explain_misreading(std::string_view function, const LlvmModule& of_sources,
                               const LlvmModule& of_text);

}  // namespace whittle::sil
